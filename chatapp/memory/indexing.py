"""Filling the recall index. A long backlog, or any in a busy worker, gets its vectors later."""

import threading
from collections.abc import Iterator
from dataclasses import astuple
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F

from chatapp.jobs import queue
from chatapp.llm import embedding
from chatapp.memory import cursors, index
from chatapp.memory.models import Memory, Passage
from chatapp.memory.standpoint import Standpoint
from chatapp.priority import Pace
from chatapp.transcript import tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from compaction import recall
from compaction.inputs import Embedder

#: Steps are in messages, and small, as each holds the interpreter and then SQLite's lock.
_WORDS_STEP = 50
_EMBED_STEP = 10
#: So many get their words and vectors together.
_FEW = 40
#: Processes reload a chat's index after this many messages have got their vectors.
_EMBED_JOB = 2000

# With more turns than the embedder can take, every thread would wait for it, and no tidy could run.
_may_embed = threading.Semaphore(max(1, settings.CELERY_WORKER_CONCURRENCY // 2))


def wake(chat_id: UUID) -> None:
    """Get ready for a chat that has been opened, so that its next turn need not."""
    if at := Standpoint.on_show(chat_id):
        if cursors.reached(at.memory.indexed, at.branch) < at.branch.depth:
            request(at.chat)
        at.history.index()


def request(chat: Chat) -> None:
    queue.enqueue_once(index_chat, lane=f"index:{chat.pk}", chat_id=str(chat.pk))


def index_chat(chat_id: str) -> None:
    """Index the branch on show, as far as its first unfinished reply."""
    backlog: tuple[int, int] | None = None
    pace = Pace()
    while at := Standpoint.on_show(chat_id):
        first = cursors.reached(at.memory.indexed, at.branch) + 1
        messages = _finished(at.branch.between(first, first + _WORDS_STEP - 1))
        if not messages:
            break
        if len(messages) <= _FEW and not backlog and _may_embed.acquire(blocking=False):
            try:
                passages = recall.passages([m.value for m in messages], embedding.embedder())
            finally:
                _may_embed.release()
            _store(at, messages, passages)
        else:
            _store(at, messages, list(_words(messages, pace)))
            backlog = (backlog[0] if backlog else first, messages[-1].pk)
    if at:
        at.history.index()
    if backlog:
        _embed_later(chat_id, *backlog)


def _finished(messages: list[Message]) -> list[Message]:
    return messages[: next((n for n, m in enumerate(messages) if m.unfinished), len(messages))]


def _words(messages: list[Message], pace: Pace) -> Iterator[recall.Passage]:
    for message in messages:
        yield from recall.passages([message.value], None)
        pace.give_way()


def _store(at: Standpoint, messages: list[Message], passages: list[recall.Passage]) -> None:
    with transaction.atomic():
        memory, read = _lock(at.chat.pk), (at.memory.index_version, at.memory.indexed)
        # A message deleted meanwhile bumps the version; the caller then reads them again.
        if memory and (memory.index_version, memory.indexed) == read:
            Passage.objects.bulk_create([index.row(p, at.branch) for p in passages], 500)
            cursors.advance(memory.indexed, at.branch, messages[-1].depth)
            memory.save(update_fields=["indexed"])


def _lock(chat_id: UUID) -> Memory | None:
    chat = tree.locked(chat_id)
    return Memory.objects.get_or_create(chat=chat)[0] if chat else None


def _embed_later(chat_id: str, first: int, last_id: int) -> None:
    # One lane for all chats, so that backlogs take one core between them.
    queue.enqueue(embed_backlog, lane="embed", chat_id=chat_id, first=first, last_id=last_id)


def embed_backlog(chat_id: str, first: int, last_id: int) -> None:
    """Give vectors to the passages from depth `first` down to a message, the newest first."""
    last = Message.objects.select_related("chat").filter(pk=last_id).first()
    if not last or not (embedder := embedding.embedder()):
        return
    branch, stop = Branch(last.chat, last), max(first, last.depth - _EMBED_JOB + 1)
    unhurried = embedding.Unhurried(embedder, Pace())
    for end in range(last.depth, stop - 1, -_EMBED_STEP):
        _embed(branch.between(max(stop, end - _EMBED_STEP + 1), end), unhurried)
    with transaction.atomic():
        if _lock(last.chat_id):
            Memory.objects.filter(pk=last.chat_id).update(index_version=F("index_version") + 1)
    if at := Standpoint.on_show(chat_id):
        at.history.index()
    if stop > first and (above := branch.between(stop - 1, stop - 1)):
        _embed_later(chat_id, first, above[0].pk)


def _embed(messages: list[Message], embedder: Embedder) -> None:
    passages = recall.passages([message.value for message in messages], embedder)
    vectors = {astuple(passage.span)[:3]: passage.vector for passage in passages}
    rows = list(Passage.objects.filter(message__in=messages).only("message", "part", "start"))
    for row in rows:
        row.vector = vectors.get((row.message_id, row.part, row.start), b"")
    Passage.objects.bulk_update(rows, ["vector"], batch_size=200)
