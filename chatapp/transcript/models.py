import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext

from chatapp.llm.errors import Problem
from chatapp.prepared import first, prepared
from chatapp.transcript import parts
from compaction import messages


class Place(NamedTuple):
    segment: int
    depth: int


class Chat(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="chats")
    title = models.CharField(max_length=200, blank=True)
    pinned = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    named_by_owner = models.BooleanField(default=False, help_text="Its title is not automatic.")
    is_example = models.BooleanField(default=False)
    model = models.CharField(max_length=200, blank=True, help_text="Empty means the policy's.")
    instructions = models.TextField(blank=True)
    auto_tidy = models.BooleanField(default=True)
    restarted_from = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="restarts"
    )
    external_id = models.CharField(
        max_length=200, blank=True, help_text="What it was called where it was imported from."
    )
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now, help_text="Of the newest message.")

    # The shape of the tree. Change these only through `tree.editing`.
    leaf = models.ForeignKey(
        "Message",
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        help_text="The end of the branch on show.",
    )
    forks = models.JSONField(
        default=list,
        blank=True,
        help_text="For segments 1, 2, …: the segment that it leaves, and its own first depth.",
    )
    revision = models.PositiveIntegerField(default=0, help_text="Counts changes that pages show.")
    switched_at = models.PositiveIntegerField(
        default=0, help_text="The revision at which another branch was last put on show."
    )

    class Meta:
        indexes = [models.Index(fields=["owner", "archived", "-pinned", "-updated_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "external_id"],
                condition=~models.Q(external_id=""),
                name="chat_imported_once",
            )
        ]
        permissions = [("read_chat", "Can read people's words")]

    def __str__(self) -> str:
        # Never the title: the admin shows this to staff who may not read people's words.
        return f"Chat {str(self.pk)[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("chat", args=[self.pk])

    @staticmethod
    def find(chat_id: uuid.UUID) -> Chat | None:
        return first(_with_leaf(chat_id))

    @property
    def name(self) -> str:
        return self.title or gettext("New chat")

    @property
    def open_replies(self) -> list[Message]:
        """On every branch, in the order that they were asked for."""
        return self._own(_open_replies(self.pk))

    def between(self, start: int, end: int) -> list[Message]:
        """The messages of every branch at these depths."""
        return self._own(_between(self.pk, start, end))

    def _own(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            message.chat = self
        return messages

    def place_above(self, message: Placed) -> Place:
        """Where a message's parent is."""
        above, start = self.forks[message.segment - 1] if message.segment else (0, None)
        return Place(above if start == message.depth else message.segment, message.depth - 1)

    def parent_of(self, message: Placed) -> Message | None:
        return self.messages.filter(**self.place_above(message)._asdict()).first()

    def versions(self, message: Placed) -> list[int]:
        """The segments of a message and of its edits or regenerations, oldest first."""
        fork = [self.place_above(message).segment, message.depth]
        return [fork[0], *(segment for segment, at in enumerate(self.forks, 1) if at == fork)]


class Placed(models.Model):
    """Something that sits at one place in a chat's tree. Depth -1 is on every branch."""

    segment = models.PositiveIntegerField(
        default=0, help_text="The unforked run of messages that it is in."
    )
    depth = models.IntegerField(default=-1)

    class Meta:
        abstract = True


class Message(Placed):
    """Its place and the chat's forks give its parent. Along a branch, ids rise with depth."""

    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"

    class Status(models.TextChoices):
        WAITING = "waiting"
        WRITING = "writing"
        DONE = "done"
        STOPPED = "stopped"
        CUT = "cut"
        FAILED = "failed"
        DELETED = "deleted"

    UNFINISHED = (Status.WAITING, Status.WRITING)

    # Messages go only with their chat, in one statement; a deleted one stays as a tombstone.
    chat = models.ForeignKey(Chat, models.DO_NOTHING, related_name="messages", db_index=False)
    role = models.CharField(max_length=10, choices=Role)
    status = models.CharField(max_length=10, choices=Status, default=Status.DONE)
    content = models.JSONField(default=list)
    tokens = models.PositiveIntegerField(default=0)
    pinned = models.BooleanField(default=False)
    client_id = models.UUIDField(null=True, blank=True)
    external_id = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    revision = models.PositiveIntegerField(default=0, help_text="The chat's, when last changed.")

    # Replies only.
    model = models.CharField(max_length=200, blank=True)
    problem = models.CharField(max_length=30, blank=True)
    rating = models.SmallIntegerField(default=0, choices=[(-1, "down"), (0, "none"), (1, "up")])
    activity = models.CharField(
        max_length=20, blank=True, help_text="What the model is doing while it writes no text."
    )
    stopping = models.BooleanField(default=False, help_text="Asks its writer to stop.")
    lease_until = models.DateTimeField(
        null=True, blank=True, help_text="While unfinished: past this time, no process has it."
    )

    class Meta:
        indexes = [
            models.Index(fields=["chat", "revision"]),
            models.Index(fields=["chat"], condition=models.Q(pinned=True), name="pinned_messages"),
            models.Index(
                fields=["chat", "lease_until"],
                condition=models.Q(lease_until__isnull=False),
                name="unfinished_replies",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["chat", "depth", "segment"], name="one_in_each_place"),
            models.UniqueConstraint(
                fields=["chat", "client_id"],
                condition=models.Q(client_id__isnull=False),
                name="message_sent_once",
            ),
        ]

    def __str__(self) -> str:
        return f"Message {self.pk}"

    def get_absolute_url(self) -> str:
        return f"{reverse('chat', args=[self.chat_id])}?at={self.pk}"

    @cached_property
    def value(self) -> messages.Message:
        """This message as the engine takes it."""
        return engine_message(*(getattr(self, name) for name in ENGINE_FIELDS))

    def write(self, content: Iterable[messages.Part]) -> None:
        self.content = parts.dump(content)
        self.tokens = messages.count_parts(parts.load(self.content))
        self.__dict__.pop("value", None)

    @property
    def unfinished(self) -> bool:
        return self.status in self.UNFINISHED

    @property
    def explanation(self) -> str:
        return str(Problem(self.problem).label) if self.problem else ""


ENGINE_FIELDS = ("id", "depth", "role", "content", "created_at", "tokens")


def engine_message(
    pk: int, depth: int, role: messages.Role, content: Any, created_at: datetime, tokens: int
) -> messages.Message:
    return messages.Message(pk, depth, role, parts.load(content), created_at, tokens)


@prepared
def _with_leaf(chat_id: uuid.UUID) -> models.QuerySet[Chat]:
    return Chat.objects.select_related("leaf").filter(pk=chat_id)


@prepared
def _open_replies(chat_id: uuid.UUID) -> models.QuerySet[Message]:
    return Message.objects.filter(chat=chat_id, lease_until__isnull=False).order_by("pk")


@prepared
def _between(chat_id: uuid.UUID, start: int, end: int) -> models.QuerySet[Message]:
    return Message.objects.filter(chat=chat_id, depth__range=(start, end)).order_by("depth")


def _upload_path(attachment: Attachment, name: str) -> str:
    return f"{attachment.owner_id}/{attachment.pk}"


class Attachment(models.Model):
    """An uploaded file. It has no chat until it is sent."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="attachments")
    chat = models.ForeignKey(Chat, models.CASCADE, null=True, related_name="attachments")
    file = models.FileField(upload_to=_upload_path)
    name = models.CharField(max_length=255)
    media_type = models.CharField(max_length=100)
    size = models.PositiveBigIntegerField()
    text = models.TextField(blank=True)
    media_tokens = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Attachment {self.pk}"

    @property
    def part(self) -> messages.File:
        return messages.File(str(self.pk), self.name, self.media_type, self.text, self.media_tokens)
