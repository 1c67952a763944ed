"""The one way to change a chat's memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from chatapp.memory.models import Memory
from chatapp.transcript import tree
from chatapp.transcript.models import Chat


class Overtaken(Exception):
    """The memory changed while this work was being done, so its result is stale."""


@contextmanager
def changing(
    chat_id: UUID | str, *, began_at: int | None = None, overtakes: bool = False
) -> Iterator[Memory]:
    """Lock a chat and its memory. `began_at` is the revision that the work was based on."""
    with tree.editing(chat_id) as chat, locked(chat, overtakes=overtakes) as memory:
        if began_at not in (None, memory.revision):
            raise Overtaken
        yield memory


@contextmanager
def locked(chat: Chat, *, overtakes: bool = False) -> Iterator[Memory]:
    """The memory of a chat that is being edited, saved on the way out.

    A change that `overtakes` makes any tidy in progress start again.
    """
    memory, _ = Memory.objects.get_or_create(chat=chat)
    memory.chat = chat
    yield memory
    memory.revision += overtakes
    memory.changed_at = chat.revision
    memory.save()
