"""Which compaction holds on a branch, and storing a new one."""

from collections.abc import Sequence

from django.db.models import Max, QuerySet

from chatapp.memory import stored
from chatapp.memory.models import Compaction, Fact, Policy
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat
from compaction import memory
from compaction.outcomes import Signal

_PAGE = 4


def standing(branch: Branch) -> QuerySet[Compaction]:
    """Those of any branch that this one is long enough for, the furthest first."""
    return branch.chat.compactions.filter(
        state=Compaction.State.STANDING, depth__lte=branch.depth
    ).order_by("-depth", "-pk")


def current(branch: Branch) -> Compaction | None:
    start = 0
    while page := list(standing(branch)[start : start + _PAGE]):
        if holding := branch.keep(page):
            return holding[0]
        start += _PAGE
    return None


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
