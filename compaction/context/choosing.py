"""Choosing what is remembered in one request: each part within its cap, and all within the room."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from compaction import recall
from compaction.context import blocks
from compaction.context.plan import Beside, Memory
from compaction.context.writer import Piece, Writer, total
from compaction.inputs import Snapshot
from compaction.memory import Fact, Line, Section
from compaction.messages import Message, Span
from compaction.tokens import clip

# A part that met its cap at a compaction stays as it is while calibration moves the token ratio
# by up to this much. Cutting it again would empty the cache.
_DRIFT = 1.25
_STANDING = ("instruction", "constraint")
_NEEDED_TO_GO_ON = (Section.INTENT, Section.OPEN_TASKS, Section.CURRENT_WORK, Section.NEXT_STEP)
# The tags round a block of facts or of recalled passages.
_FACT_TAGS = 12
_RECALL_TAGS = 24


class Room:
    """Tokens that are handed out to parts in the order of their importance."""

    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take[Item](
        self,
        ranked: Sequence[Item],
        write: Callable[[Sequence[Item]], list[Piece]],
        cap: int,
        drift: float = 1.0,
    ) -> tuple[Item, ...]:
        """As many of the items as fit, best first."""
        tokens = total(write(ranked)) if ranked else 0
        if tokens > min(self.left, cap * drift):
            ranked = _most_that_fit(ranked, lambda some: total(write(some)), min(self.left, cap))
            tokens = total(write(ranked))
        self.left -= tokens
        return tuple(ranked)


def _most_that_fit[Item](
    ranked: Sequence[Item], cost: Callable[[Sequence[Item]], int], room: int
) -> list[Item]:
    """The best items that fit, passing over any that would not fit even alone."""
    kept = list(ranked)
    while True:
        size = bisect_left(range(len(kept)), True, key=lambda at: cost(kept[: at + 1]) > room)
        if size == len(kept) or cost([kept[size]]) <= room:
            return kept[:size]
        kept[size:] = [item for item in kept[size:] if cost([item]) <= room]


def choose_memory(snapshot: Snapshot, writer: Writer, room: int) -> Memory:
    """The middle of the chat is the first to give way; pins and facts are the last.

    Documents that are held whole have their own allowance, and take none of the room.
    """
    compaction, limits, left = snapshot.compaction, writer.limits, Room(room)
    pins = [pin for pin in snapshot.pins if pin.depth < compaction.verbatim_from]
    kept = left.take(pins[::-1], lambda some: blocks.pins(writer, some), limits.pins, _DRIFT)
    core = _core_facts(snapshot)
    facts = left.take(core, lambda some: blocks.facts(writer, some), limits.facts, _DRIFT)
    opening = _opening(snapshot, kept)
    characters = len(clip(opening.text, limits.opening)) if opening else 0
    openings = left.take(
        [characters], lambda some: blocks.opening(writer, opening, sum(some)), left.left
    )
    lines = left.take(
        _ranked_lines(compaction.summary),
        lambda some: blocks.summary(writer, _in_order(compaction.summary, some)),
        limits.summary,
        _DRIFT,
    )
    documents, files = _split_restored(snapshot, writer, kept)
    restored = left.take(files, lambda some: blocks.restored(writer, some), limits.restored, _DRIFT)
    return Memory(
        opening=opening,
        opening_characters=sum(openings),
        facts=facts,
        pins=kept,
        lines=_in_order(compaction.summary, lines),
        restored=(*documents, *restored),
    )


def essentials(memory: Memory, writer: Writer) -> Memory:
    """What stays even at the cost of the last turn."""
    sources = writer.sources(memory.restored)
    held = (span for span, message in sources if blocks.is_whole_document(writer, message, span))
    return replace(memory, opening_characters=0, lines=(), restored=tuple(held))


def choose_beside(snapshot: Snapshot, writer: Writer, memory: Memory, room: int) -> Beside:
    message, setup, limits, left = snapshot.tail[-1], writer.setup, writer.limits, Room(room)
    before = snapshot.compaction.verbatim_from
    reminders = left.take(
        [fact for fact in snapshot.facts if fact.key in snapshot.reminders],
        lambda some: blocks.facts(writer, some, "reminder"),
        limits.facts,
    )
    sent = {fact.key for fact in (*memory.facts, *reminders)}
    others = [
        fact
        for fact in snapshot.facts
        if fact.key not in sent and (fact.depth < before or _is_chosen_by_person(fact))
    ]
    tokens = min(left.left, limits.further_facts) - writer.cost(_FACT_TAGS)
    facts: Sequence[Fact] = ()
    if others and tokens > 0:
        facts = recall.relevant_facts(message, others, setup, tokens=tokens)
    facts = left.take(facts, lambda some: blocks.facts(writer, some), limits.further_facts)
    tokens = min(left.left, limits.recall) - writer.cost(_RECALL_TAGS)
    spans: Sequence[Span] = ()
    if before and tokens > 0:
        spans = recall.recall(message, snapshot, setup, before=before, tokens=tokens)
    # Should they overflow, the oldest go: a later passage may correct an earlier one.
    spans = left.take(
        spans[::-1],
        lambda some: blocks.recalled(writer, some[::-1], message.created_at),
        limits.recall,
    )
    return Beside(spans[::-1], facts, reminders)


def _is_chosen_by_person(fact: Fact) -> bool:
    return fact.pinned or fact.author == "person" or fact.source_id is None


def _core_facts(snapshot: Snapshot) -> list[Fact]:
    rank = {key: at for at, key in enumerate(snapshot.compaction.core_facts)}
    return sorted(
        (fact for fact in snapshot.facts if fact.key in rank or _is_chosen_by_person(fact)),
        key=lambda fact: (
            not fact.pinned,
            fact.kind not in _STANDING,
            fact.author != "person",
            rank.get(fact.key, len(rank)),
        ),
    )


def _opening(snapshot: Snapshot, pins: Sequence[Message]) -> Message | None:
    opening, compaction = snapshot.opening, snapshot.compaction
    if not opening or compaction.opening_retired or opening.depth >= compaction.verbatim_from:
        return None
    return None if any(pin.id == opening.id for pin in pins) else opening


def _ranked_lines(lines: Sequence[Line]) -> list[Line]:
    newest_first = lines[::-1]
    return sorted(
        newest_first,
        key=lambda line: (
            line.author != "person",
            line.section not in _NEEDED_TO_GO_ON,
            line.section == Section.COURSE,
        ),
    )


def _in_order(lines: Sequence[Line], chosen: Sequence[Line]) -> tuple[Line, ...]:
    ids = {line.id for line in chosen}
    return tuple(line for line in lines if line.id in ids)


def _split_restored(
    snapshot: Snapshot, writer: Writer, pins: Sequence[Message]
) -> tuple[list[Span], list[Span]]:
    pinned = {pin.id for pin in pins}
    documents: list[Span] = []
    files: list[Span] = []
    for span, message in writer.sources(snapshot.compaction.restored):
        if message.id not in pinned:
            (documents if blocks.is_whole_document(writer, message, span) else files).append(span)
    return documents, files
