from django.db import models

from chatapp.transcript.models import Chat


class Memory(models.Model):
    """Where the background work on one chat has got to. Change it under the chat's lock."""

    chat = models.OneToOneField(Chat, models.CASCADE, primary_key=True, related_name="memory")
    revision = models.PositiveIntegerField(
        default=0, help_text="Work that began at an earlier revision is not committed."
    )
    changed_at = models.PositiveIntegerField(
        default=0, help_text="The chat's revision when pages last had to redraw its memory."
    )
    # Cursors: for each segment of the tree, the depth that was reached.
    facts_read = models.JSONField(default=dict)
    indexed = models.JSONField(default=dict)
    index_version = models.PositiveIntegerField(
        default=0, help_text="Counts changes to passages other than new ones."
    )
    token_ratios = models.JSONField(default=dict, help_text="By model, as calibrated on this chat.")

    tidies = models.PositiveIntegerField(default=0)
    last_tidy_at = models.IntegerField(default=-1)
    undone_at = models.IntegerField(null=True, blank=True)
    failures_in_a_row = models.PositiveIntegerField(default=0)
    last_failure = models.DateTimeField(null=True, blank=True)
    last_result = models.CharField(
        max_length=12, blank=True, help_text="Of the latest tidy, until the next turn."
    )

    reminders = models.JSONField(default=list)
    suggest_restart = models.BooleanField(default=False)
    crowded = models.BooleanField(
        default=False, help_text="What cannot be tidied away passes the soft threshold by itself."
    )

    class Meta:
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return f"Memory of chat {str(self.pk)[:8]}"
