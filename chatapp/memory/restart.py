"""Starting a new chat that keeps what the old one knew. The old one is left as it is."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.db import transaction

from chatapp.memory import compactions, cursors, facts
from chatapp.memory.changing import changing
from chatapp.memory.models import Fact
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat
from compaction import facts as engine_facts
from compaction import memory, redaction


def on_offer(at: Standpoint) -> list[memory.Fact]:
    """The chat's own facts, with those said since it was last read, which need no model."""
    late = engine_facts.read(
        at.snapshot, at.setup, after=cursors.reached(at.memory.facts_read, at.branch)
    )
    everywhere = {fact.key for fact in at.facts.values() if fact.chat_id is None}
    known = engine_facts.apply(at.snapshot.facts, late.changes)
    return [fact for fact in known if fact.key not in everywhere]


@transaction.atomic
def restart(at: Standpoint, new_id: UUID, kept: Sequence[memory.Fact], *, summary: bool) -> Chat:
    """Sending the same `new_id` again makes no second chat."""
    old = at.chat
    settings = {name: getattr(old, name) for name in ("model", "instructions", "auto_tidy")}
    chat, created = Chat.objects.get_or_create(
        pk=new_id, owner=old.owner, defaults={"restarted_from": old, **settings}
    )
    if not created:
        return chat
    forgotten = at.snapshot.forgotten
    Fact.objects.bulk_create(
        facts.row(
            fact,
            chat,
            inherited=True,
            value=redaction.redact(fact.value, forgotten),
            quote=redaction.redact(fact.quote, forgotten),
        )
        for fact in kept
        if fact.key not in {gone.key for gone in forgotten}
    )
    if summary:
        keys = {fact.key for fact in kept}
        _inherit_summary(at, chat, [fact for fact in on_offer(at) if fact.key not in keys])
    return chat


def _inherit_summary(at: Standpoint, chat: Chat, left_behind: Sequence[memory.Fact]) -> None:
    """An unticked fact must not come along inside the summary."""
    hidden = [*at.snapshot.forgotten, *left_behind]
    lines = tuple(
        replace(line, text=redaction.redact(line.text, hidden), sources=())
        for line in at.snapshot.compaction.summary
    )
    inherited = memory.Compaction(
        trigger=memory.Trigger.RESTART, tier=memory.Tier.INHERITED, summary=lines
    )
    with changing(chat.pk) as state:
        compactions.store(
            inherited, Branch(state.chat, None), depth=-1, parent=None, policy=at.policy
        )
