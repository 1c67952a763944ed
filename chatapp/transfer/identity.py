"""The ids by which chats and messages are known in exports, wherever they travel."""

from contextlib import suppress
from uuid import UUID

from django.contrib.auth.models import User

from chatapp.transcript.models import Chat

_OURS = "tidychat:"


def of_chat(chat: Chat) -> str:
    return chat.external_id or f"{_OURS}{chat.pk}"


def of_message(chat: Chat, message_id: int, external_id: str) -> str:
    # Two servers that each add to one chat may hand out the same numbers.
    return external_id or f"{chat.pk.hex[:8]}-{message_id}"


def find_chat(owner: User, known_as: str) -> Chat | None:
    """The chat that was imported under this id, or the one that was exported under it."""
    with suppress(ValueError, Chat.DoesNotExist):
        return owner.chats.get(pk=UUID(known_as.removeprefix(_OURS)))
    # Only with the unique index's own condition does the database use that index.
    return next(iter(owner.chats.exclude(external_id="").filter(external_id=known_as)), None)
