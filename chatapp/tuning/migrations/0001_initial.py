import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memory", "0001_initial"),
        ("transcript", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Replay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("estimated", "Not started"),
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                            ("capped", "Stopped at the cap"),
                            ("failed", "Failed"),
                        ],
                        default="estimated",
                        max_length=10,
                    ),
                ),
                ("problem", models.CharField(blank=True, max_length=300)),
                (
                    "uploaded",
                    models.BooleanField(default=False, help_text="Its chats came from a file."),
                ),
                (
                    "chats",
                    models.PositiveIntegerField(
                        default=0, help_text="Those deleted since included."
                    ),
                ),
                ("swept_field", models.CharField(blank=True, max_length=60)),
                (
                    "use_model",
                    models.BooleanField(
                        default=False, help_text="A real model writes the summaries."
                    ),
                ),
                (
                    "ask_probes",
                    models.BooleanField(
                        default=False, help_text="A real model answers the probes."
                    ),
                ),
                ("estimate", models.DecimalField(decimal_places=8, default=0, max_digits=16)),
                ("cap", models.DecimalField(decimal_places=2, default=0, max_digits=10)),
                ("spent", models.DecimalField(decimal_places=8, default=0, max_digits=16)),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contender",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "changes",
                    models.JSONField(default=dict, help_text="The swept field, with its value."),
                ),
                (
                    "baseline",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("full", "Full history"),
                            ("window", "Sliding window"),
                            ("summary", "Summary alone"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.policy",
                    ),
                ),
                (
                    "replay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contenders",
                        to="tuning.replay",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("segment", models.PositiveIntegerField(default=0)),
                ("depth", models.IntegerField(default=-1)),
                (
                    "upload",
                    models.TextField(
                        blank=True, help_text="The chat as JSON, if it is not a stored one."
                    ),
                ),
                ("turns", models.PositiveIntegerField(default=0)),
                ("tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "blanks",
                    models.JSONField(help_text="Where each generated probe stands.", null=True),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="transcript.chat",
                    ),
                ),
                (
                    "replay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="tuning.replay",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("result", models.JSONField()),
                (
                    "answers",
                    models.JSONField(default=list, help_text="Whether each answer was right."),
                ),
                ("cost", models.FloatField(help_text="In dollars, at the prices of the day.")),
                (
                    "contender",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tuning.contender",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tuning.sample",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("sample", "contender"), name="run_once")
                ],
            },
        ),
    ]
