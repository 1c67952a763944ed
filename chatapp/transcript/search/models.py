from django.db import models

from chatapp.transcript.models import Chat, Message


class SearchEntry(models.Model):
    """The terms of one piece of a message. The database's own full-text index follows this table.

    On SQLite it does so by triggers, which a migration that rebuilds the table must make again.
    """

    id = models.BigIntegerField(primary_key=True, help_text="Rises with the message's time.")
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.DO_NOTHING, related_name="+")
    piece = models.PositiveSmallIntegerField()
    terms = models.TextField()

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Search entry {self.pk}"


class SearchState(models.Model):
    """How much of a chat the index has."""

    chat = models.OneToOneField(Chat, models.CASCADE, primary_key=True, related_name="searched")
    revision = models.IntegerField(help_text="The chat's, when it was last indexed.")
    title_terms = models.TextField(help_text="With a space on both sides of each.")

    def __str__(self) -> str:
        return f"Search state of chat {str(self.pk)[:8]}"
