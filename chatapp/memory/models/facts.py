from typing import cast

from django.conf import settings
from django.db import models
from django.utils.functional import cached_property

from chatapp.transcript.models import Chat, Message, Placed
from compaction import memory


class Fact(Placed):
    """One event in the life of a fact, with the version that it leaves. It is never changed.

    On a branch, the event with the latest `as_of` among those it holds decides a key.
    """

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="facts")
    chat = models.ForeignKey(
        Chat,
        models.CASCADE,
        null=True,
        related_name="facts",
        help_text="Empty when it is remembered in all of its owner's chats.",
    )
    key = models.CharField(max_length=100)
    kind = models.CharField(max_length=100)
    subject = models.TextField()
    value = models.TextField()
    quote = models.TextField(blank=True)
    source = models.ForeignKey(Message, models.DO_NOTHING, null=True, related_name="facts")
    author = models.CharField(max_length=10)
    pinned = models.BooleanField(default=False)
    inherited = models.BooleanField(default=False)
    retired = models.BooleanField(default=False, help_text="This event ended the fact.")
    as_of = models.PositiveBigIntegerField(
        default=0,
        help_text="The id of its source, or of the newest message when a person edited it.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["owner"], condition=models.Q(chat=None), name="facts_for_all_chats"
            )
        ]

    def __str__(self) -> str:
        return f"Fact {self.pk}"

    @cached_property
    def version(self) -> memory.Fact:
        """This version as the engine takes it."""
        return memory.Fact(
            key=self.key,
            kind=self.kind,
            subject=self.subject,
            value=self.value,
            quote=self.quote,
            source_id=self.source_id,
            depth=self.depth,
            author=cast(memory.Author, self.author),
            pinned=self.pinned,
            id=self.pk,
        )


class Forgotten(models.Model):
    """A person's wish that a fact be in no request of this chat, on any branch."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="forgotten")
    key = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "key"], name="forgotten_once")]

    def __str__(self) -> str:
        return f"Forgotten {self.pk}"
