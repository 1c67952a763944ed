"""Keeping the index up with the transcript. Sending a message never waits for it.

A chat's revision says whether the index is behind, and a search catches up before it looks.
"""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q

from chatapp.jobs import queue
from chatapp.transcript import tree
from chatapp.transcript.models import Chat, Message
from chatapp.transcript.search import fulltext, terms
from chatapp.transcript.search.models import SearchEntry, SearchState

#: Characters. PostgreSQL takes at most a megabyte of terms in one entry.
_PIECE = 40_000
_OVERLAP = 200
_PIECE_BITS, _MESSAGE_BITS, _MINUTE_BITS = 10, 26, 27
#: Messages to a transaction.
_STEP = 100
#: Revisions that may be left for the next search to index: some twenty turns.
_SLACK = 80


def catch_up(owner: User) -> None:
    behind = Q(searched=None) | Q(searched__revision__lt=F("revision"))
    for chat_id in list(owner.chats.filter(behind).values_list("pk", flat=True)):
        index_chat(chat_id)


def keep_up(chat: Chat) -> None:
    """Call it off the reply's path, so that a search never has much to catch up on."""
    done = SearchState.objects.filter(pk=chat.pk).values_list("revision", flat=True).first()
    if chat.revision - (done or 0) > _SLACK:
        queue.enqueue_once(index_chat, lane=f"search:{chat.pk}", chat_id=str(chat.pk))


def index_chat(chat_id: UUID | str) -> None:
    """Index what has changed. A reply is taken once it has ended."""
    chats = Chat.objects.annotate(done=F("searched__revision")).only("owner", "revision")
    if not (chat := chats.filter(pk=chat_id).first()):
        return
    changed = chat.messages.filter(revision__gt=-1 if chat.done is None else chat.done)
    ids = sorted(changed.values_list("pk", flat=True))
    for start in range(0, len(ids) or 1, _STEP):
        read = Message.objects.filter(pk__in=ids[start : start + _STEP])
        entries = [
            entry
            for message in read.only("content", "created_at", "status")
            if not message.unfinished
            for entry in _entries(chat, message)
        ]
        _store(chat, entries, is_last=start + _STEP >= len(ids))


def pieces(message: Message) -> list[str]:
    """What can be found of a message: what its author wrote, and its files."""
    text = "\n".join(
        f"{part['name']}\n{part['text']}" if part["type"] == "file" else part["text"]
        for part in message.content
        if part["type"] in ("text", "file")
    )
    starts = range(0, len(text), _PIECE)[: 1 << _PIECE_BITS]
    return [text[start : start + _PIECE + _OVERLAP] for start in starts]


def _entries(chat: Chat, message: Message) -> Iterator[SearchEntry]:
    # The time leads the id, so that the index gives the newest first without sorting.
    minute = min(max(int(message.created_at.timestamp()) // 60, 0), (1 << _MINUTE_BITS) - 1)
    first_id = (minute << _MESSAGE_BITS | message.pk % (1 << _MESSAGE_BITS)) << _PIECE_BITS
    for piece, text in enumerate(pieces(message)):
        if found := terms.of(text):
            yield SearchEntry(
                id=first_id + piece,
                chat_id=chat.pk,
                message_id=message.pk,
                piece=piece,
                terms=fulltext.owned(chat.owner_id, found),
            )


@transaction.atomic
def _store(read: Chat, entries: Sequence[SearchEntry], *, is_last: bool) -> None:
    if not (chat := tree.locked(read.pk)):
        return
    if chat.revision != read.revision:
        erased = chat.messages.filter(revision__gt=read.revision, status=Message.Status.DELETED)
        gone = set(erased.values_list("pk", flat=True))
        entries = [entry for entry in entries if entry.message_id not in gone]
    # The words of a finished message never change, so an entry that is there already is right.
    SearchEntry.objects.bulk_create(sorted(entries, key=lambda e: e.pk), ignore_conflicts=True)
    if is_last:
        title = f" {' '.join(terms.of(chat.title))} "
        SearchState.objects.bulk_create(
            [SearchState(chat=chat, revision=read.revision, title_terms=title)],
            update_conflicts=True,
            unique_fields=["chat"],
            update_fields=["revision", "title_terms"],
        )


def on_erasing(*, chat: Chat, message: Message, **_: object) -> None:
    # An automatic title goes with the first message. Any other is indexed again.
    SearchState.objects.filter(pk=chat.pk).update(title_terms="")
    if SearchEntry.objects.filter(message=message).delete()[0]:
        fulltext.purge_later()


def on_chat_deleted(**_: object) -> None:
    fulltext.purge_later()
