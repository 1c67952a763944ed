"""Which compaction holds on a branch, and storing a new one."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Max, QuerySet

from chatapp.memory import stored
from chatapp.memory.models import Compaction, Fact, Policy
from chatapp.prepared import first, prepared
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat
from compaction import memory
from compaction.outcomes import Signal


def standing(branch: Branch) -> QuerySet[Compaction]:
    """Those of any branch that this one is long enough for, the furthest first."""
    return _standing(branch.chat.pk, branch.depth)


def _standing(chat_id: UUID, depth: int) -> QuerySet[Compaction]:
    return Compaction.objects.filter(
        chat=chat_id, state=Compaction.State.STANDING, depth__lte=depth
    ).order_by("-depth", "-pk")


@prepared
def _furthest(chat_id: UUID, depth: int) -> QuerySet[Compaction]:
    return _standing(chat_id, depth)[:1]


def current(branch: Branch) -> Compaction | None:
    found = first(_furthest(branch.chat.pk, branch.depth))
    if not found or branch.holds(found.segment, found.depth):
        return found
    places = standing(branch).values_list("pk", "segment", "depth")
    holding = [pk for pk, *place in places if branch.holds(*place)]
    return standing(branch).filter(pk__in=holding[:1]).first()


def store(
    value: memory.Compaction,
    branch: Branch,
    *,
    depth: int,
    parent: Compaction | None,
    policy: Policy,
    signals: Sequence[Signal] = (),
) -> Compaction:
    """Make it hold on the branches through `depth`. Call it under the chat's lock."""
    chat = branch.chat
    if value.tier != memory.Tier.MASK:
        parent = _replace_provisional(branch, parent)
    on_show = Branch.on_show(chat)
    still_shown = on_show.holds(branch.segment, branch.depth)
    return Compaction.objects.create(
        chat=chat,
        segment=branch.segment_at(depth),
        depth=depth,
        parent=parent,
        policy=policy,
        trigger=value.trigger or memory.Trigger.SIZE,
        tier=value.tier or "",
        content=stored.dump(value),
        signals=[stored.dump(signal) for signal in signals],
        shown_after=on_show.depth if still_shown else branch.depth,
        revision=chat.revision,
        facts_through=Fact.objects.aggregate(last=Max("pk", default=0))["last"],
    )


def redraw(chat: Chat) -> None:
    """Have pages fetch every marker again. Call it under the chat's lock."""
    chat.compactions.update(revision=chat.revision)


def _replace_provisional(branch: Branch, parent: Compaction | None) -> Compaction | None:
    """Stop-gaps give way to what follows them. Returns the parent that is left standing."""
    on_show = Branch.on_show(branch.chat)
    longest = on_show if on_show.holds(branch.segment, branch.depth) else branch
    stop_gaps = longest.keep(standing(longest).filter(tier=memory.Tier.PROVISIONAL))
    Compaction.objects.filter(pk__in=[gap.pk for gap in stop_gaps]).update(
        state=Compaction.State.REPLACED, revision=branch.chat.revision
    )
    return parent.parent if parent and parent.tier == memory.Tier.PROVISIONAL else parent
