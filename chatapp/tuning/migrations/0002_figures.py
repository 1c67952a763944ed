import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
        ("tuning", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reader", models.CharField(db_index=True, max_length=150)),
                ("chat_id", models.UUIDField(db_index=True, null=True, verbose_name="chat")),
                ("page", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "reading log",
                "default_permissions": ["view"],
            },
        ),
        migrations.CreateModel(
            name="Total",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("example", models.BooleanField(help_text="It counts example traffic.")),
                ("day", models.DateField(help_text="In UTC.")),
                ("measure", models.CharField(max_length=30)),
                ("detail", models.CharField(blank=True, max_length=50)),
                ("amount", models.BigIntegerField()),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.policy",
                    ),
                ),
            ],
            options={
                "permissions": [("view_dashboard", "Can view the dashboard")],
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("example", "day", "policy", "measure", "detail"),
                        name="one_total_a_day",
                    )
                ],
            },
        ),
    ]
