"""The model's two tools, with which it gets back anything that was tidied or shortened."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from compaction import recall
from compaction.context import assemble, blocks, items, measure
from compaction.context.prompt import READ_ITEM, SEARCH_HISTORY
from compaction.context.writer import Writer
from compaction.inputs import Setup, Snapshot
from compaction.messages import (
    Message,
    Span,
    ToolResult,
    ToolUse,
    count_part,
    count_parts,
    part_text,
)
from compaction.quoting import escape
from compaction.tokens import clip, count

ERASED = "The person has since deleted a message that this came from."
_MESSAGES_AT_A_TIME = 200
_LEAST_RESULT = 20
_PAGE_FOOTER = 30
_HIT = re.compile(r"^\[[\d-]+, handle (\S+), offset \d+\] ", re.MULTILINE)


class _Refused(Exception):
    """The message is for the model."""


def run(use: ToolUse, snapshot: Snapshot, setup: Setup, *, room: int | None = None) -> ToolResult:
    """Answer one call. What the model got wrong comes back to it as an error result.

    `room` is what the request has left, in the model's tokens; a result takes at most half. Without
    it, the room left by the assembled request is shared equally between the policy's rounds.
    """
    writer = Writer(setup, snapshot)
    share = (
        _room(snapshot, setup) // max(1, setup.policy.tool_rounds) if room is None else room // 2
    )
    share -= writer.cost(count_part(use)) + writer.cost(0)
    tokens = int(min(share, setup.policy.tool_result_tokens) / setup.token_ratio)
    try:
        if tokens < _LEAST_RESULT:
            raise _Refused("No room left. Answer now.")
        if use.name == SEARCH_HISTORY.name:
            return ToolResult(use.id, _search(use, snapshot, writer, tokens))
        if use.name == READ_ITEM.name:
            return ToolResult(use.id, _read(use, snapshot, writer, tokens))
        raise _Refused("There is no such tool.")
    except _Refused as refusal:
        return ToolResult(use.id, str(refusal), is_error=True)


def purged(replies: Iterable[Message], deleted: Container[int]) -> Iterator[Message]:
    """Those replies whose results were copied from deleted messages, with those results erased.

    They come in order, since one result can be a copy of another.
    """
    erased: set[tuple[int, int]] = set()
    for reply in replies:
        parts = list(reply.parts)
        uses = {part.id: part for part in parts if isinstance(part, ToolUse)}
        for number, part in enumerate(parts):
            if isinstance(part, ToolResult) and (use := uses.get(part.tool_use_id)):
                sources = _sources(use, part)
                if part.text == ERASED or any(at[0] in deleted or at in erased for at in sources):
                    parts[number] = replace(part, text=ERASED)
                    erased.add((reply.id, number))
        if tuple(parts) != reply.parts:
            yield replace(reply, parts=tuple(parts), tokens=count_parts(parts))


def _sources(use: ToolUse, result: ToolResult) -> Iterator[tuple[int, int]]:
    """The parts that a result was copied from, each as its message's id and its number."""
    read = use.name == READ_ITEM.name
    handles = [str(use.input.get("handle"))] if read else _HIT.findall(result.text)
    return filter(None, map(items.parse_handle, handles))


def _room(snapshot: Snapshot, setup: Setup) -> int:
    if snapshot.tail and snapshot.tail[-1].role == "user":
        manifest = assemble(snapshot, setup).manifest
        return manifest.budget - manifest.sizes.total
    gauge = measure(snapshot, setup)
    return gauge.budget - gauge.sizes.total


def _search(use: ToolUse, snapshot: Snapshot, writer: Writer, tokens: int) -> str:
    query = use.input.get("query")
    if not isinstance(query, str) or not query.strip():
        raise _Refused("Give a query: the words to look for.")
    spans = recall.search(query, snapshot, writer.setup, limit=writer.setup.policy.search_results)
    hits: list[tuple[int, Span, str]] = []
    for span, message in writer.sources(spans):
        if _evicted(message, span.part, snapshot, writer.setup):
            continue
        where = f"handle {items.handle(message.id, span.part)}, offset {span.start}"
        passage = escape(blocks.passage(writer, message, span))
        hit = f"[{message.created_at.date()}, {where}] {passage}\n"
        hit = hit if hits else clip(hit, tokens - 1)
        if count(hit) < tokens:
            hits.append((message.depth, span, hit))
            tokens -= count(hit) + 1
    return "".join(hit for *_, hit in sorted(hits)).strip() or "Nothing was found."


def _read(use: ToolUse, snapshot: Snapshot, writer: Writer, tokens: int) -> str:
    address = items.parse_handle(str(use.input.get("handle")))
    found = writer.sources([Span(*address, 0, 0)]) if address else []
    if not found:
        raise _Refused("Nothing in this conversation has that handle.")
    [(span, message)] = found
    if _evicted(message, span.part, snapshot, writer.setup):
        raise _Refused("That output is too old to be read again.")
    text, offset = part_text(message.parts[span.part]), use.input.get("offset") or 0
    if not text.strip():
        raise _Refused("That item has no text. Ask the person to send it again.")
    if not isinstance(offset, int) or not 0 <= offset < len(text):
        raise _Refused(f"The offset must be a whole number below {len(text)}.")
    room = max(1, tokens - _PAGE_FOOTER)
    size = max(1, len(clip(text[offset:], room)))
    while True:
        page = escape(writer.excerpt(message, Span(message.id, span.part, offset, offset + size)))
        if size == 1 or count(page) <= room:  # Redaction and escaping can make it longer.
            break
        size = max(1, size * room // count(page))
    end = offset + size
    if end < len(text):
        return f"{page}\n[Next offset: {end} of {len(text)}]"
    return f"{page}\n[End]"


def _evicted(message: Message, number: int, snapshot: Snapshot, setup: Setup) -> bool:
    """Whether newer output has pushed this one out of the chat's allowance for offloaded output.

    The transcript keeps it all the same, and what a person gave is never evicted.
    """
    offloaded = _offloaded(message, setup)
    if number not in offloaded:
        return False
    sizes = [size for at, size in offloaded.items() if at >= number]
    policy, first = setup.policy, message.depth + 1
    while len(sizes) <= policy.offload_items and sum(sizes) <= policy.offload_megabytes * 1e6:
        later = snapshot.history.between(first, first + _MESSAGES_AT_A_TIME - 1)
        if not later:
            return False
        sizes += [size for newer in later for size in _offloaded(newer, setup).values()]
        first += _MESSAGES_AT_A_TIME
    return True


def _offloaded(message: Message, setup: Setup) -> dict[int, int]:
    """The bytes of each tool result that is too large to send, by part number."""
    most = setup.policy.offload_tokens
    if message.tokens <= most:
        return {}
    parts = zip(message.parts, items.part_tokens(message), strict=True)
    return {
        number: len(part.text.encode(errors="replace"))
        for number, (part, tokens) in enumerate(parts)
        if isinstance(part, ToolResult) and tokens > most
    }
