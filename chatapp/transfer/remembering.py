"""Restoring the facts and markers of our own export, beside any that are here already."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from chatapp.accounts.models import Profile
from chatapp.memory import cursors, policies, stored
from chatapp.memory.changing import locked
from chatapp.memory.models import Compaction, Fact, Forgotten
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message, Place
from chatapp.transfer import document
from compaction.memory import Trigger

#: What a fact has in an export just as in the database.
FACT_FIELDS = (
    "key",
    "kind",
    "subject",
    "value",
    "quote",
    "author",
    "pinned",
    "inherited",
    "retired",
)


class Spot(NamedTuple):
    """Where a message of the export is stored."""

    pk: int
    segment: int
    depth: int
    #: It was here before the import, and had been deleted.
    erased: bool

    @property
    def below(self) -> Place:
        return Place(self.segment, self.depth + 1)


_NOWHERE = Spot(0, 0, -1, erased=False)


def restore(chat: Chat, read: document.Chat, stored_at: Mapping[int, Spot]) -> None:
    """Call it while the chat is being edited. Nothing that came of a deleted message returns."""
    if not (read.facts or read.markers or read.facts_read):
        return
    spots: dict[int | None, Spot] = dict([(None, _NOWHERE), *stored_at.items()])
    with locked(chat, overtakes=True) as memory:
        fact_ids = _facts(chat, read.facts, spots)
        known = set(chat.forgotten.values_list("key", flat=True))
        times = {one.key: one.created_at for one in read.forgotten if one.key not in known}
        _save([(Forgotten(chat=chat, key=key), when) for key, when in times.items()])
        # A summary may hold anything that was said above it.
        if all(
            spot.erased <= (read.messages[at].status == "deleted") for at, spot in stored_at.items()
        ):
            _markers(chat, read.markers, spots, fact_ids)
        for spot in map(spots.__getitem__, read.facts_read):
            cursors.advance(memory.facts_read, Branch(chat, Place(*spot[1:3])), spot.depth)


@transaction.atomic
def restore_account(owner: User, read: document.Account) -> None:
    """What the person has set here stands."""
    profile, _ = Profile.objects.get_or_create(user=owner)
    if not profile.instructions:
        profile.instructions = read.instructions
        profile.save(update_fields=["instructions"])
    known = set(owner.facts.filter(chat=None).values_list("key", flat=True))
    # A person's edit still beats the versions that their chats hold.
    newest = Message.objects.aggregate(newest=Max("pk", default=0))["newest"]
    _save(
        [
            (_fact(owner.pk, one, as_of=newest if one.author == "person" else 0), one.created_at)
            for one in read.facts
            if one.key not in known
        ]
    )


def _fact(owner_id: int, read: document.Fact, **more: object) -> Fact:
    return Fact(owner_id=owner_id, **{name: getattr(read, name) for name in FACT_FIELDS}, **more)


def _facts(
    chat: Chat, read: Sequence[document.Fact], spots: Mapping[int | None, Spot]
) -> list[int]:
    """Returns, for each count of facts from 0 on, the highest id among that many."""
    known = {(fact.key, fact.value, fact.created_at): fact for fact in chat.facts.all()}
    rows = [
        known.get((one.key, one.value, one.created_at))
        or _fact(
            chat.owner_id,
            one,
            chat=chat,
            segment=spots[one.at].segment,
            depth=spots[one.at].depth,
            source_id=spots[one.source].pk or None,
            as_of=spots[one.as_of].pk,
        )
        for one in read
    ]
    pairs = zip(rows, read, strict=True)
    _save([(row, one.created_at) for row, one in pairs if not (row.pk or spots[one.source].erased)])
    highest = [0]
    for row in rows:
        highest.append(max(highest[-1], row.pk or 0))
    return highest


def _markers(
    chat: Chat,
    read: Sequence[document.Marker],
    spots: Mapping[int | None, Spot],
    fact_ids: Sequence[int],
) -> None:
    known = {row.created_at: row for row in chat.compactions.defer("content")}
    policy = policies.for_user(chat.owner_id)
    rows = [
        known.get(one.created_at)
        or Compaction(
            chat=chat,
            segment=spots[one.at].segment,
            depth=spots[one.at].depth,
            policy=policy,
            state=one.state,
            trigger=one.content.trigger or Trigger.SIZE,
            tier=one.content.tier or "",
            content=stored.dump(document.renumbered(one.content, lambda at: spots[at].pk)),
            edited=one.edited,
            shown_after=one.shown_after,
            facts_through=fact_ids[one.facts],
            revision=chat.revision,
        )
        for one in read
    ]
    new = [(row, one) for row, one in zip(rows, read, strict=True) if not row.pk]
    _save([(row, one.created_at) for row, one in new])
    for row, one in new:
        if one.parent is not None:
            Compaction.objects.filter(pk=row.pk).update(parent=rows[one.parent])


def _save[Dated: (Fact, Forgotten, Compaction)](dated: Sequence[tuple[Dated, datetime]]) -> None:
    """These models stamp a new row with the present, so its own time goes in afterwards."""
    if dated:
        rows, table = [row for row, _ in dated], type(dated[0][0]).objects
        table.bulk_create(rows, batch_size=200)
        for row, when in dated:
            row.created_at = when
        table.bulk_update(rows, ["created_at"], batch_size=200)
