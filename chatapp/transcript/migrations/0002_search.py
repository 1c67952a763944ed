import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FULL_TEXT = {
    "sqlite": [
        """CREATE VIRTUAL TABLE transcript_fulltext USING fts5(
            terms, content=transcript_searchentry, content_rowid=id,
            tokenize=ascii, detail=none, columnsize=0
        )""",
        """CREATE TRIGGER transcript_fulltext_insert AFTER INSERT ON transcript_searchentry BEGIN
            INSERT INTO transcript_fulltext (rowid, terms) VALUES (new.id, new.terms);
        END""",
        """CREATE TRIGGER transcript_fulltext_delete AFTER DELETE ON transcript_searchentry BEGIN
            INSERT INTO transcript_fulltext (transcript_fulltext, rowid, terms)
            VALUES ('delete', old.id, old.terms);
        END""",
    ],
    "postgresql": [
        """ALTER TABLE transcript_searchentry ADD COLUMN lexemes tsvector
        GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED""",
        "CREATE INDEX transcript_fulltext ON transcript_searchentry USING gin (lexemes)",
    ],
}


def add_full_text(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in FULL_TEXT[editor.connection.vendor]:
        editor.execute(statement)


def remove_full_text(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite":
        editor.execute("DROP TABLE transcript_fulltext")


class Migration(migrations.Migration):
    dependencies = [
        ("transcript", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchState",
            fields=[
                (
                    "chat",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="searched",
                        serialize=False,
                        to="transcript.chat",
                    ),
                ),
                (
                    "revision",
                    models.IntegerField(help_text="The chat's, when it was last indexed."),
                ),
                ("title_terms", models.TextField(help_text="With a space on both sides of each.")),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="Rises with the message's time.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("piece", models.PositiveSmallIntegerField()),
                ("terms", models.TextField()),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="transcript.chat",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="transcript.message",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.RunPython(add_full_text, remove_full_text),
    ]
