"""Which facts hold on a branch, and storing those that the engine finds."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from chatapp.memory.models import Fact
from chatapp.memory.shelf import Shelf
from chatapp.prepared import prepared
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat
from compaction import memory

_events = Shelf[list[Fact]](room=50_000)


def events(chat: Chat) -> Sequence[Fact]:
    """Every event of every branch, with those for all the owner's chats. Later ones win."""
    ids = {pk for (pk,) in _ids(chat.pk, chat.owner_id)}
    # Events never change, so a turn reads only those that this process has not seen.
    known = {fact.pk: fact for fact in _events.get(chat.pk) or () if fact.pk in ids}
    if unseen := ids - known.keys():
        known |= _visible(chat.pk, chat.owner_id).filter(pk__gte=min(unseen)).in_bulk()
    ordered = sorted(
        known.values(), key=lambda fact: (fact.as_of, fact.author == "person", fact.pk)
    )
    _events.put(chat.pk, ordered, size=len(ordered))
    return ordered


def _visible(chat_id: UUID, owner_id: int) -> QuerySet[Fact]:
    return Fact.objects.filter(Q(chat=chat_id) | Q(chat=None, owner=owner_id))


@prepared
def _ids(chat_id: UUID, owner_id: int) -> QuerySet[Fact, tuple[int]]:
    return _visible(chat_id, owner_id).values_list("pk")


def active(events: Iterable[Fact], branch: Branch) -> dict[str, Fact]:
    """By key, in the order that they were first stated."""
    latest = {fact.key: fact for fact in branch.keep(events)}
    return {key: fact for key, fact in latest.items() if not fact.retired}


def row(fact: memory.Fact, chat: Chat, /, **fields: object) -> Fact:
    """An unsaved event with this version's words. It holds on every branch unless placed."""
    words = {name: getattr(fact, name) for name in ("key", "kind", "subject", "value", "quote")}
    own = {"chat": chat, "author": fact.author, "pinned": fact.pinned}
    return Fact(owner_id=chat.owner_id, **(words | own | fields))


def store(changes: Sequence[memory.FactChange], branch: Branch) -> None:
    """Anchor each change to its message. Call it under the chat's lock."""
    if not changes:
        return
    chat = branch.chat
    known = events(chat)
    pinned = {key for key, fact in active(known, branch).items() if fact.pinned}
    # A message can be read twice, by a reading for facts and by a tidy.
    seen = {(fact.key, fact.source_id, fact.value, fact.retired) for fact in known}
    new = []
    for change in changes:
        fact, retired = change.fact, change.action == "retire"
        if (fact.key, fact.source_id, fact.value, retired) not in seen:
            place = {"segment": branch.segment_at(fact.depth), "depth": fact.depth}
            source = {"source_id": fact.source_id, "as_of": fact.source_id or 0}
            new.append(
                row(fact, chat, retired=retired, pinned=fact.key in pinned, **place, **source)
            )
    Fact.objects.bulk_create(new, batch_size=500)
