from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FIELDS = (
    "model",
    "input",
    "output",
    "cache_read",
    "cache_write",
    "long_context_above",
    "long_context_factor",
)
PRICES = [
    ("claude-sonnet-5-6", "2", "10", "0.10", "2.50", None, "1"),
    ("claude-opus-5-6", "4", "20", "0.20", "5", None, "1"),
    ("claude-haiku-5-5", "0.10", "0.50", "0.01", "0.125", 100_000, "5"),
]


def add_prices(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    prices = apps.get_model("llm", "Price").objects.using(editor.connection.alias)
    for row in PRICES:
        prices.create(**dict(zip(FIELDS, row, strict=True)))


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Price",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=200, unique=True)),
                (
                    "input",
                    models.DecimalField(
                        decimal_places=4,
                        help_text="Dollars for a million input tokens that are not cached.",
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "output",
                    models.DecimalField(
                        decimal_places=4,
                        help_text="Dollars for a million output tokens, thinking included.",
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "cache_read",
                    models.DecimalField(
                        decimal_places=4,
                        help_text="Dollars for a million tokens read from the cache.",
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "cache_write",
                    models.DecimalField(
                        decimal_places=4,
                        help_text="Dollars for a million tokens written to the cache.",
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "long_context_above",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Requests with more input tokens than this cost more.",
                        null=True,
                    ),
                ),
                (
                    "long_context_factor",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("1"),
                        help_text="How many times more such a request costs.",
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
            ],
            options={
                "ordering": ["model"],
            },
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("chat_id", models.UUIDField(blank=True, db_index=True, null=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("reply", "Reply"),
                            ("tidy", "Tidy"),
                            ("facts", "Facts"),
                            ("title", "Title"),
                            ("replay", "Replay"),
                            ("doctor", "Doctor"),
                        ],
                        max_length=20,
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                (
                    "cost",
                    models.DecimalField(decimal_places=8, help_text="In dollars.", max_digits=16),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="spends",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "spending",
                "indexes": [
                    models.Index(fields=["user", "created_at"], name="spend_by_person_and_time")
                ],
            },
        ),
        migrations.RunPython(add_prices, migrations.RunPython.noop),
    ]
