from dataclasses import replace

from django.db import models
from django.utils.functional import cached_property

from chatapp.memory import stored
from chatapp.memory.models.policies import Policy
from chatapp.transcript.models import Chat, Placed
from compaction import memory

TRIGGERS = [(trigger.value, trigger.value.replace("_", " ")) for trigger in memory.Trigger]


class Compaction(Placed):
    """A change to what the model is sent. It holds on the branches through its place.

    Its content changes only to erase the words of a deleted message.
    """

    class State(models.TextChoices):
        STANDING = "standing"
        REPLACED = "replaced"
        UNDONE = "undone"

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="compactions", db_index=False)
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="compactions")
    state = models.CharField(max_length=10, choices=State, default=State.STANDING)
    trigger = models.CharField(max_length=20, choices=TRIGGERS)
    tier = models.CharField(
        max_length=20, choices=[(tier.value, tier.value) for tier in memory.Tier]
    )
    content = models.JSONField()
    signals = models.JSONField(default=list, help_text="As measured when it was triggered.")
    edited = models.BooleanField(default=False, help_text="A person's edit of the one it replaced.")
    shown_after = models.IntegerField(help_text="The depth of the message above its marker.")
    facts_through = models.PositiveBigIntegerField(
        default=0, help_text="The id of the chat's newest fact at the time."
    )
    revision = models.PositiveIntegerField(help_text="The chat's, when its marker last changed.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["chat", "depth"]),
            models.Index(fields=["chat", "shown_after"]),
        ]

    def __str__(self) -> str:
        return f"Compaction {self.pk}"

    @cached_property
    def value(self) -> memory.Compaction:
        return replace(stored.load(memory.Compaction, self.content), id=self.pk)


class Attempt(models.Model):
    """One tidy, or one reading for facts, whatever came of it."""

    class Result(models.TextChoices):
        DONE = "done"
        SKIPPED = "skipped"
        FAILED = "failed"
        OVERTAKEN = "overtaken"

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="attempts")
    compaction = models.OneToOneField(Compaction, models.CASCADE, null=True, related_name="attempt")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="attempts")
    trigger = models.CharField(
        max_length=20, choices=TRIGGERS, blank=True, help_text="Empty when it only read for facts."
    )
    result = models.CharField(max_length=12, choices=Result)
    error = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True, help_text="Empty when none was used.")
    calls = models.JSONField(default=list, help_text="The summariser's requests and replies.")
    refusals = models.JSONField(default=list)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.DecimalField(max_digits=14, decimal_places=8, default=0)
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["result", "id"]), models.Index(fields=["trigger", "id"])]

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
