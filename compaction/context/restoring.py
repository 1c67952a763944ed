"""Putting back, after a tidy, the files and code that the work in hand still needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from compaction import words
from compaction.context import blocks
from compaction.context.branch import Branch
from compaction.context.items import Kind, code_blocks, kind_of
from compaction.context.writer import Writer, total
from compaction.inputs import Snapshot
from compaction.memory import Section
from compaction.messages import File, Message, Span, Text, part_text
from compaction.tokens import clip

# How far back to look among the messages that a provisional fit passed over.
_PASSED_OVER = 200
_LEAST_CODE_CHARACTERS = 120
_SAME_CODE = 0.7
_TERM_CHARACTERS = 20_000
_WORK_IN_HAND = (Section.OPEN_TASKS, Section.CURRENT_WORK, Section.NEXT_STEP)


@dataclass(frozen=True, slots=True)
class _Item:
    span: Span
    message: Message
    #: Empty for a block of code.
    name: str
    terms: frozenset[str]

    def replaces(self, older: _Item) -> bool:
        if self.name and older.name:
            return self.name == older.name
        return len(self.terms & older.terms) >= _SAME_CODE * len(self.terms | older.terms)


def restore(branch: Branch, before: Snapshot, soft: int) -> Branch:
    """The branch with its restored files chosen afresh. `before` is what the tidy started from."""
    writer, policy = branch.writer, branch.writer.setup.policy
    sources = writer.sources(branch.compaction.restored)
    held = [span for span, message in sources if blocks.is_whole_document(writer, message, span)]
    branch = branch.under(replace(branch.compaction, restored=tuple(held)))
    # Half the room under the soft threshold stays free, or the next tidy would follow at once.
    room = min(writer.limits.restored, (soft - branch.load) // 2)
    if room <= 0 or not policy.restored_items:
        return branch
    earlier = [_item(message, span) for span, message in sources]
    taken = {span.message_id for span in held} | {pin.id for pin in before.pins}
    candidates = [*earlier, *_items(_leaving(before, branch.compaction.verbatim_from))]
    chosen: list[Span] = []
    for item in _relevant([c for c in candidates if c.message.id not in taken], branch):
        span = _clipped(item, writer)
        cost = total(blocks.restored(writer, [span]))
        if cost <= room and len(chosen) < policy.restored_items:
            chosen.append(span)
            room -= cost
    return branch.under(replace(branch.compaction, restored=(*held, *chosen)))


def _leaving(before: Snapshot, verbatim_from: int) -> list[Message]:
    start = before.tail[0].depth if before.tail else verbatim_from
    first = max(before.compaction.summarised_through + 1, start - _PASSED_OVER)
    passed_over = before.history.between(first, start - 1) if first < start else ()
    return [message for message in (*passed_over, *before.tail) if message.depth < verbatim_from]


def _items(messages: Iterable[Message]) -> Iterator[_Item]:
    for message in messages:
        for number, part in enumerate(message.parts):
            if isinstance(part, File) and part.text:
                yield _item(message, Span(message.id, number, 0, len(part.text)))
            elif isinstance(part, Text) and kind_of(message, number) == Kind.CODE:
                for start, end in code_blocks(part.text):
                    if end - start >= _LEAST_CODE_CHARACTERS:
                        yield _item(message, Span(message.id, number, start, end))


def _item(message: Message, span: Span) -> _Item:
    part = message.parts[span.part]
    text = part_text(part)[span.start : min(span.end, span.start + _TERM_CHARACTERS)]
    name = part.name.casefold() if isinstance(part, File) else ""
    return _Item(span, message, name, frozenset(words.terms(text)))


def _relevant(candidates: list[_Item], branch: Branch) -> list[_Item]:
    """The newest version of each item that bears on the work in hand, best first."""
    if not candidates:
        return []
    tail, least = branch.snapshot.tail, branch.writer.setup.policy.restored_relevance
    lines = [line.text for line in branch.compaction.summary if line.section in _WORK_IN_HAND]
    work = "\n".join([*lines, *(message.text[:_TERM_CHARACTERS] for message in tail)]).casefold()
    terms = set(words.terms(work))
    newer, scored = list(_items(tail)), []
    for item in sorted(candidates, key=lambda c: (c.message.depth, c.span), reverse=True):
        shared = len(item.terms & terms) / max(1, min(len(item.terms), len(terms)))
        score = shared + bool(item.name and item.name in work)
        if score >= least and not any(other.replaces(item) for other in newer):
            scored.append((score, item))
        newer.append(item)
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])]


def _clipped(item: _Item, writer: Writer) -> Span:
    """A document that the talk has left comes back as a preview only."""
    span, policy = item.span, writer.setup.policy
    text = part_text(item.message.parts[span.part])[span.start : span.end]
    if span.part in writer.document_parts(item.message):
        text = text[: min(policy.preview_characters, len(text) - 1)]
    most = min(policy.restored_item_tokens, writer.limits.restored * 3 // 4)
    return replace(span, end=span.start + len(clip(text, int(most / writer.setup.token_ratio))))
