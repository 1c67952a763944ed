import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("transcript", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "chat",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="memory",
                        serialize=False,
                        to="transcript.chat",
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Work that began at an earlier revision is not committed.",
                    ),
                ),
                (
                    "changed_at",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="The chat's revision when pages last had to redraw its memory.",
                    ),
                ),
                ("facts_read", models.JSONField(default=dict)),
                ("indexed", models.JSONField(default=dict)),
                (
                    "index_version",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts changes to passages other than new ones."
                    ),
                ),
                (
                    "token_ratios",
                    models.JSONField(
                        default=dict, help_text="By model, as calibrated on this chat."
                    ),
                ),
                ("tidies", models.PositiveIntegerField(default=0)),
                ("last_tidy_at", models.IntegerField(default=-1)),
                ("undone_at", models.IntegerField(blank=True, null=True)),
                ("failures_in_a_row", models.PositiveIntegerField(default=0)),
                ("last_failure", models.DateTimeField(blank=True, null=True)),
                (
                    "last_result",
                    models.CharField(
                        blank=True,
                        help_text="Of the latest tidy, until the next turn.",
                        max_length=12,
                    ),
                ),
                ("reminders", models.JSONField(default=list)),
                ("suggest_restart", models.BooleanField(default=False)),
                (
                    "crowded",
                    models.BooleanField(
                        default=False,
                        help_text="What cannot be tidied away passes the soft threshold by itself.",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("policy_name", models.CharField(max_length=60)),
                (
                    "group",
                    models.OneToOneField(
                        blank=True,
                        help_text="Empty sets the default. For a person in several groups, the newest one counts.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="auth.group",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("version", models.PositiveIntegerField()),
                ("settings", models.JSONField()),
                ("note", models.CharField(blank=True, max_length=200)),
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
            options={
                "verbose_name_plural": "policies",
            },
        ),
        migrations.CreateModel(
            name="Compaction",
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
                    "state",
                    models.CharField(
                        choices=[
                            ("standing", "Standing"),
                            ("replaced", "Replaced"),
                            ("undone", "Undone"),
                        ],
                        default="standing",
                        max_length=10,
                    ),
                ),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("size", "size"),
                            ("pause", "pause"),
                            ("hard_limit", "hard limit"),
                            ("manual", "manual"),
                            ("restart", "restart"),
                            ("deletion", "deletion"),
                            ("example", "example"),
                            ("effective_window", "effective window"),
                            ("repetition", "repetition"),
                            ("corrections", "corrections"),
                            ("tool_loop", "tool loop"),
                            ("drift", "drift"),
                            ("contradiction", "contradiction"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "tier",
                    models.CharField(
                        choices=[
                            ("incremental", "incremental"),
                            ("reactive", "reactive"),
                            ("full", "full"),
                            ("provisional", "provisional"),
                            ("mask", "mask"),
                            ("inherited", "inherited"),
                        ],
                        max_length=20,
                    ),
                ),
                ("content", models.JSONField()),
                (
                    "signals",
                    models.JSONField(default=list, help_text="As measured when it was triggered."),
                ),
                (
                    "edited",
                    models.BooleanField(
                        default=False, help_text="A person's edit of the one it replaced."
                    ),
                ),
                (
                    "shown_after",
                    models.IntegerField(help_text="The depth of the message above its marker."),
                ),
                (
                    "facts_through",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The id of the chat's newest fact at the time."
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        help_text="The chat's, when its marker last changed."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="compactions",
                        to="transcript.chat",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.compaction",
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="compactions",
                        to="memory.policy",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trigger",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("size", "size"),
                            ("pause", "pause"),
                            ("hard_limit", "hard limit"),
                            ("manual", "manual"),
                            ("restart", "restart"),
                            ("deletion", "deletion"),
                            ("example", "example"),
                            ("effective_window", "effective window"),
                            ("repetition", "repetition"),
                            ("corrections", "corrections"),
                            ("tool_loop", "tool loop"),
                            ("drift", "drift"),
                            ("contradiction", "contradiction"),
                        ],
                        help_text="Empty when it only read for facts.",
                        max_length=20,
                    ),
                ),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                            ("overtaken", "Overtaken"),
                        ],
                        max_length=12,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="Empty when none was used.", max_length=200
                    ),
                ),
                (
                    "calls",
                    models.JSONField(
                        default=list, help_text="The summariser's requests and replies."
                    ),
                ),
                ("refusals", models.JSONField(default=list)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cost", models.DecimalField(decimal_places=8, default=0, max_digits=14)),
                ("seconds", models.FloatField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="transcript.chat",
                    ),
                ),
                (
                    "compaction",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempt",
                        to="memory.compaction",
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="memory.policy",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prompt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompts",
                        to="transcript.chat",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Manifest",
            fields=[
                (
                    "reply",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="manifest",
                        serialize=False,
                        to="transcript.message",
                    ),
                ),
                ("content", models.JSONField()),
                ("model", models.JSONField(help_text="What the model could take.")),
                (
                    "forgotten",
                    models.JSONField(
                        default=list, help_text="The fact versions that were redacted."
                    ),
                ),
                ("forgotten_at", models.DateTimeField(null=True)),
                (
                    "unread",
                    models.JSONField(
                        default=list, help_text="Attachments that the model could not take."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("usage", models.JSONField(default=dict)),
                ("cost", models.DecimalField(decimal_places=8, default=0, max_digits=14)),
                ("first_token_ms", models.PositiveIntegerField(null=True)),
                ("signals", models.JSONField(default=list)),
                (
                    "full_history",
                    models.PositiveIntegerField(
                        help_text="Plain tokens of every message above the reply.", null=True
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="manifests",
                        to="transcript.chat",
                    ),
                ),
                (
                    "compaction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.compaction",
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="manifests",
                        to="memory.policy",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.prompt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fact",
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
                ("key", models.CharField(max_length=100)),
                ("kind", models.CharField(max_length=100)),
                ("subject", models.TextField()),
                ("value", models.TextField()),
                ("quote", models.TextField(blank=True)),
                ("author", models.CharField(max_length=10)),
                ("pinned", models.BooleanField(default=False)),
                ("inherited", models.BooleanField(default=False)),
                (
                    "retired",
                    models.BooleanField(default=False, help_text="This event ended the fact."),
                ),
                (
                    "as_of",
                    models.PositiveBigIntegerField(
                        default=0,
                        help_text="The id of its source, or of the newest message when a person edited it.",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "chat",
                    models.ForeignKey(
                        help_text="Empty when it is remembered in all of its owner's chats.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="facts",
                        to="transcript.chat",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="facts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="facts",
                        to="transcript.message",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("chat", None)),
                        fields=["owner"],
                        name="facts_for_all_chats",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Forgotten",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forgotten",
                        to="transcript.chat",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("chat", "key"), name="forgotten_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Passage",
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
                ("part", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=10)),
                ("tokens", models.PositiveIntegerField()),
                ("day", models.PositiveIntegerField()),
                ("cues", models.PositiveSmallIntegerField()),
                ("terms", models.BinaryField()),
                ("vector", models.BinaryField()),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="transcript.chat",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="passages",
                        to="transcript.message",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["chat", "depth"], name="memory_pass_chat_id_e22a2b_idx")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(fields=("name", "version"), name="one_per_version"),
        ),
        migrations.AddIndex(
            model_name="compaction",
            index=models.Index(fields=["chat", "depth"], name="memory_comp_chat_id_256913_idx"),
        ),
        migrations.AddIndex(
            model_name="compaction",
            index=models.Index(
                fields=["chat", "shown_after"], name="memory_comp_chat_id_d84c04_idx"
            ),
        ),
    ]
