from django.db import models
from django.utils.functional import cached_property

from chatapp.memory import stored
from chatapp.memory.models.compactions import Compaction
from chatapp.memory.models.policies import Policy
from chatapp.transcript.models import Chat, Message
from compaction import manifest


class Prompt(models.Model):
    """One version of a chat's pinned prompt, with its layers joined."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="prompts")
    text = models.TextField()

    def __str__(self) -> str:
        return f"Prompt {self.pk}"


class Manifest(models.Model):
    """References to all that one reply's request held, and what the turn cost. It has no text."""

    reply = models.OneToOneField(
        Message, models.DO_NOTHING, primary_key=True, related_name="manifest"
    )
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="manifests")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="manifests")
    compaction = models.ForeignKey(Compaction, models.DO_NOTHING, null=True, related_name="+")
    prompt = models.ForeignKey(Prompt, models.DO_NOTHING, null=True, related_name="+")
    content = models.JSONField()
    model = models.JSONField(help_text="What the model could take.")
    forgotten = models.JSONField(default=list, help_text="The fact versions that were redacted.")
    forgotten_at = models.DateTimeField(null=True)
    unread = models.JSONField(default=list, help_text="Attachments that the model could not take.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    # Known when the reply has ended.
    usage = models.JSONField(default=dict)
    cost = models.DecimalField(max_digits=14, decimal_places=8, default=0)
    first_token_ms = models.PositiveIntegerField(null=True)

    # Known when the turn has been reviewed.
    signals = models.JSONField(default=list)
    full_history = models.PositiveIntegerField(
        null=True, help_text="Plain tokens of every message above the reply."
    )

    def __str__(self) -> str:
        return f"Manifest {self.pk}"

    @cached_property
    def value(self) -> manifest.Manifest:
        return stored.load(manifest.Manifest, self.content)

    @property
    def recalled(self) -> list[int]:
        """The ids of the messages that passages were brought back from."""
        return list(dict.fromkeys(span.message_id for span in self.value.recalled))
