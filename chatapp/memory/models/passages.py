from django.db import models

from chatapp.transcript.models import Chat, Message, Placed


class Passage(Placed):
    """A `compaction.recall.Passage`: where some words are, and what ranking needs of them."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="passages", db_index=False)
    message = models.ForeignKey(Message, models.DO_NOTHING, related_name="passages")
    part = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    role = models.CharField(max_length=10)
    tokens = models.PositiveIntegerField()
    day = models.PositiveIntegerField()
    cues = models.PositiveSmallIntegerField()
    terms = models.BinaryField()
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["chat", "depth"])]

    def __str__(self) -> str:
        return f"Passage {self.pk}"
