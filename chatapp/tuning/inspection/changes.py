"""What a compaction changed: the lines of the summary, and the facts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from chatapp.chat.markers import Marker
from chatapp.memory.models import Compaction, Fact
from chatapp.memory.standpoint import Standpoint
from compaction.memory import Line, Section

Action = Literal["added", "changed", "dropped", "kept"]
_ORDER = ("changed", "added", "dropped", "kept")


@dataclass(frozen=True)
class Change[T]:
    action: Action
    thing: T
    #: What a changed one was before.
    was: T | None = None


class Changes:
    """As the person's own marker has it: what they asked to forget is left out."""

    def __init__(self, compaction: Compaction) -> None:
        at = Standpoint(compaction.chat, compaction)
        self._now = Marker(compaction, at)
        self._before = Marker(compaction.parent, at) if compaction.parent else None

    @property
    def put_away(self) -> int:
        return self._now.put_away

    @property
    def lines(self) -> list[Change[Line]]:
        before = {line.id: line for line in self._before.lines} if self._before else {}
        found = _compare(before, {line.id: line for line in self._now.lines})
        return sorted(found, key=lambda change: list(Section).index(change.thing.section))

    @property
    def facts(self) -> list[Change[Fact]]:
        found = _compare(self._before.facts if self._before else {}, self._now.facts)
        return sorted(found, key=lambda change: _ORDER.index(change.action))


def _compare[T](before: dict[str, T], now: dict[str, T]) -> Iterator[Change[T]]:
    yield from (Change("dropped", thing) for key, thing in before.items() if key not in now)
    for key, thing in now.items():
        if key not in before:
            yield Change("added", thing)
        elif before[key] == thing:
            yield Change("kept", thing)
        else:
            yield Change("changed", thing, before[key])
