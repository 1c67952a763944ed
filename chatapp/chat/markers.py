"""What a marker shows of a compaction."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.functional import Promise, cached_property

from chatapp.chat import wording
from chatapp.memory import facts
from chatapp.memory.models import Compaction, Fact
from chatapp.memory.standpoint import Standpoint, remembered
from chatapp.transcript.branch import Branch
from compaction.memory import Line

FACTS_LISTED = 40


@dataclass(frozen=True)
class Kept:
    fact: Fact
    is_new: bool
    #: The version that it replaced in this tidy.
    was: Fact | None


@dataclass(frozen=True)
class Marker:
    compaction: Compaction
    at: Standpoint

    template = "chat/marker.html"

    @property
    def order(self) -> tuple[int, int]:
        return min(self.compaction.shown_after, self.at.branch.depth), self.compaction.pk

    @property
    def reason(self) -> str:
        return wording.reason(self.compaction)

    @cached_property
    def facts(self) -> dict[str, Fact]:
        return self._facts_at(self.compaction)

    @cached_property
    def _facts_before(self) -> dict[str, Fact]:
        return self._facts_at(self.compaction.parent)

    @property
    def listed(self) -> list[Kept]:
        """What changed comes first."""
        kept = []
        for key, fact in self.facts.items():
            before = self._facts_before.get(key)
            kept.append(
                Kept(fact, not before, before if before and before.value != fact.value else None)
            )
        return sorted(kept, key=lambda one: (not one.was, not one.is_new))[:FACTS_LISTED]

    @property
    def unlisted(self) -> int:
        return max(0, len(self.facts) - FACTS_LISTED)

    @property
    def let_go(self) -> list[Fact]:
        return [fact for key, fact in self._facts_before.items() if key not in self.facts]

    @property
    def put_away(self) -> int:
        """How many more messages are no longer sent word for word."""
        before = remembered(self.compaction.parent, ())
        return self.compaction.value.verbatim_from - before.verbatim_from

    @cached_property
    def lines(self) -> Sequence[Line]:
        return remembered(self.compaction, self.at.forgotten).summary

    @property
    def summary(self) -> list[tuple[Promise, list[Line]]]:
        return by_section(self.lines)

    @property
    def lines_let_go(self) -> list[Line]:
        now = {line.id for line in self.lines}
        before = remembered(self.compaction.parent, self.at.forgotten).summary
        return [line for line in before if line.id not in now]

    def _facts_at(self, compaction: Compaction | None) -> dict[str, Fact]:
        if not compaction:
            return {}
        forgotten = {fact.key for fact in self.at.forgotten}
        known = (
            fact
            for fact in self.at.fact_events
            if fact.pk <= compaction.facts_through and fact.key not in forgotten
        )
        return facts.active(known, Branch(self.at.chat, compaction))


def by_section(lines: Sequence[Line]) -> list[tuple[Promise, list[Line]]]:
    grouped = [
        (name, [line for line in lines if line.section == section])
        for section, name in wording.SECTIONS.items()
    ]
    return [(name, found) for name, found in grouped if found]
