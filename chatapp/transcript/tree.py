"""Changing a chat's tree. Every change happens under the chat's lock, in one revision."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chatapp.prepared import first, prepared, store
from chatapp.transcript import signals
from chatapp.transcript.models import Chat, Message


@contextmanager
def editing(chat_id: UUID | str) -> Iterator[Chat]:
    """Lock a chat and start its next revision. On the way out, save it and tell its pages."""
    with transaction.atomic():
        if not (chat := locked(chat_id)):
            raise Chat.DoesNotExist
        chat.revision += 1
        yield chat
        store(chat)
        signals.changed.send(Chat, chat=chat)


def locked(chat_id: UUID | str) -> Chat | None:
    """The lock alone, until the transaction ends, for a change that no page shows."""
    return first(_locked(UUID(str(chat_id))))


@prepared
def _locked(chat_id: UUID) -> QuerySet[Chat]:
    return Chat.objects.select_for_update(no_key=True).filter(pk=chat_id)


def save(chat: Chat, message: Message, *fields: str) -> None:
    """Store a change to a message, so that pages will fetch it."""
    message.revision = chat.revision
    message.save(update_fields=[*fields, "revision"])


def add(chat: Chat, message: Message, *, parent: Message | None) -> Message:
    """Put a new message under `parent` and show its branch."""
    _place(chat, message, parent)
    if (parent.pk if parent else None) != chat.leaf_id:
        chat.switched_at = chat.revision
        if chat.messages.filter(segment=message.segment, depth=message.depth).exists():
            _fork(chat, message)
    store(message)
    chat.leaf, chat.updated_at = message, message.created_at
    return message


def plant(chat: Chat, messages: Sequence[Message], parents: Sequence[int | None]) -> None:
    """Fill an empty chat with a whole tree, and show the branch that ends in the last message.

    `parents` gives each message's parent as an earlier position in `messages`.
    """
    has_child: set[int | None] = set()
    for message, parent in zip(messages, parents, strict=True):
        _place(chat, message, None if parent is None else messages[parent])
        if parent in has_child:
            _fork(chat, message)
        has_child.add(parent)
    Message.objects.bulk_create(messages, batch_size=500)
    chat.leaf = messages[-1] if messages else None
    signals.planted.send(Chat, chat=chat)


def switch_to(chat: Chat, message: Message) -> None:
    """Of the branches through this message, show the one that was added to last."""
    segments = {message.segment}
    for segment, (above, start) in enumerate(chat.forks, 1):
        if above in segments and start > message.depth:
            segments.add(segment)
    chat.leaf = chat.messages.filter(segment__in=segments, depth__gte=message.depth).latest("pk")
    chat.switched_at = chat.revision


def _place(chat: Chat, message: Message, parent: Message | None) -> None:
    message.chat, message.revision = chat, chat.revision
    message.segment, message.depth = (parent.segment, parent.depth + 1) if parent else (0, 0)


def _fork(chat: Chat, message: Message) -> None:
    chat.forks.append([message.segment, message.depth])
    message.segment = len(chat.forks)
