"""What one tidy has to do, and the tiers by which it can do it."""

from collections.abc import Sequence
from dataclasses import dataclass

from compaction.inputs import Setup, Snapshot
from compaction.memory import Line, Section, Tier, Trigger
from compaction.outcomes import Signal
from compaction.redaction import remembered

#: These say that the summary may be wrong about the recent stretch, or behind it.
_REWORK = (Trigger.DRIFT, Trigger.CONTRADICTION, Trigger.CORRECTIONS)


@dataclass(frozen=True, slots=True)
class Job:
    snapshot: Snapshot
    setup: Setup
    #: The first message that stays word for word.
    cut: int
    #: The person's newest message.
    read_through: int
    facts_read_through: int
    focus: str
    signals: Sequence[Signal]

    @property
    def unread_from(self) -> int:
        return self.snapshot.compaction.summarised_through + 1


@dataclass(frozen=True, slots=True)
class Attempt:
    tier: Tier
    #: The first message to summarise.
    first: int
    #: The lines to build on.
    lines: tuple[Line, ...]


def attempts(job: Job, trigger: Trigger, *, full: bool) -> list[Attempt]:
    """The tiers to try, in order. One that would only repeat the tier before it is left out."""
    summary = remembered(job.snapshot.compaction.summary, job.snapshot.forgotten)
    lines = tuple(line for line in summary if not is_passing(line))
    stretch = max(0, job.unread_from - 2 * job.setup.policy.rework_turns)
    recent = {m.id for m in job.snapshot.history.between(stretch, job.unread_from - 1)}
    fixed = tuple(line for line in lines if is_fixed(line))
    older = tuple(line for line in lines if is_fixed(line) or not recent.issuperset(line.sources))
    tiers = [
        Attempt(Tier.INCREMENTAL, job.unread_from, lines),
        Attempt(Tier.REACTIVE, stretch, older),
        Attempt(Tier.FULL, 0, fixed),
    ]
    if full or (job.focus and job.unread_from):
        return tiers[2:]
    if job.unread_from and (trigger in _REWORK or job.cut == job.unread_from):
        del tiers[0]
    return [tier for at, tier in enumerate(tiers) if not at or tier.first != tiers[at - 1].first]


def is_fixed(line: Line) -> bool:
    """A person's line, or one from another chat, cannot be made again from the messages."""
    return line.author == "person" or not line.sources


def is_passing(line: Line) -> bool:
    """Such a line is true only until the next tidy."""
    return line.section in (Section.CURRENT_WORK, Section.NEXT_STEP) and line.author != "person"
