import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import chatapp.transcript.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Chat",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                ("pinned", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                (
                    "named_by_owner",
                    models.BooleanField(default=False, help_text="Its title is not automatic."),
                ),
                ("is_example", models.BooleanField(default=False)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="Empty means the policy's.", max_length=200
                    ),
                ),
                ("instructions", models.TextField(blank=True)),
                ("auto_tidy", models.BooleanField(default=True)),
                (
                    "external_id",
                    models.CharField(
                        blank=True,
                        help_text="What it was called where it was imported from.",
                        max_length=200,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "updated_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Of the newest message."
                    ),
                ),
                (
                    "forks",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="For segments 1, 2, …: the segment that it leaves, and its own first depth.",
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts changes that pages show."
                    ),
                ),
                (
                    "switched_at",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="The revision at which another branch was last put on show.",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chats",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "restarted_from",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="restarts",
                        to="transcript.chat",
                    ),
                ),
            ],
            options={
                "permissions": [("read_chat", "Can read people's words")],
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("file", models.FileField(upload_to=chatapp.transcript.models._upload_path)),
                ("name", models.CharField(max_length=255)),
                ("media_type", models.CharField(max_length=100)),
                ("size", models.PositiveBigIntegerField()),
                ("text", models.TextField(blank=True)),
                ("media_tokens", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="transcript.chat",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "segment",
                    models.PositiveIntegerField(
                        default=0, help_text="The unforked run of messages that it is in."
                    ),
                ),
                ("depth", models.IntegerField(default=-1)),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant")], max_length=10
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("writing", "Writing"),
                            ("done", "Done"),
                            ("stopped", "Stopped"),
                            ("cut", "Cut"),
                            ("failed", "Failed"),
                            ("deleted", "Deleted"),
                        ],
                        default="done",
                        max_length=10,
                    ),
                ),
                ("content", models.JSONField(default=list)),
                ("tokens", models.PositiveIntegerField(default=0)),
                ("pinned", models.BooleanField(default=False)),
                ("client_id", models.UUIDField(blank=True, null=True)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="The chat's, when last changed."
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=200)),
                ("problem", models.CharField(blank=True, max_length=30)),
                (
                    "rating",
                    models.SmallIntegerField(
                        choices=[(-1, "down"), (0, "none"), (1, "up")], default=0
                    ),
                ),
                (
                    "activity",
                    models.CharField(
                        blank=True,
                        help_text="What the model is doing while it writes no text.",
                        max_length=20,
                    ),
                ),
                (
                    "stopping",
                    models.BooleanField(default=False, help_text="Asks its writer to stop."),
                ),
                (
                    "lease_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="While unfinished: past this time, no process has it.",
                        null=True,
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="messages",
                        to="transcript.chat",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="chat",
            name="leaf",
            field=models.ForeignKey(
                blank=True,
                help_text="The end of the branch on show.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="transcript.message",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["chat", "revision"], name="transcript__chat_id_dcdac8_idx"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("pinned", True)), fields=["chat"], name="pinned_messages"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("lease_until__isnull", False)),
                fields=["chat", "lease_until"],
                name="unfinished_replies",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("chat", "depth", "segment"), name="one_in_each_place"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("client_id__isnull", False)),
                fields=("chat", "client_id"),
                name="message_sent_once",
            ),
        ),
        migrations.AddIndex(
            model_name="chat",
            index=models.Index(
                fields=["owner", "archived", "-pinned", "-updated_at"],
                name="transcript__owner_i_1de223_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="chat",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("owner", "external_id"),
                name="chat_imported_once",
            ),
        ),
    ]
