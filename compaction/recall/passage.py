"""Cutting messages into passages, each with what ranking needs and none of its text."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from compaction import words
from compaction.inputs import Embedder
from compaction.messages import File, Message, Role, Span, Text, ToolUse
from compaction.recall.cues import cues
from compaction.tokens import count

# These shape stored rows, which outlive any one policy, so they are not policy fields.
_PASSAGE_BYTES = 480
_WHOLE_BYTES = 720
_MOST_PASSAGES = 2000
_MOST_EMBEDDED = 48

#: A stored vector is a unit vector times this, rounded to bytes.
VECTOR_SCALE = 400


@dataclass(frozen=True, slots=True)
class Passage:
    span: Span
    depth: int
    role: Role
    tokens: int
    #: The day it was said, as `date.toordinal` counts.
    day: int
    #: `Cue` flags.
    cues: int
    #: A little-endian 32-bit hash for each term, repeats included.
    terms: bytes
    #: One signed byte for each dimension; empty when it was not embedded.
    vector: bytes = b""


def passages(messages: Iterable[Message], embedder: Embedder | None) -> list[Passage]:
    """The passages of these messages' text, files and tool results, in order."""
    found: list[Passage] = []
    to_embed: dict[int, str] = {}
    for message in messages:
        for at, (passage, text) in enumerate(_passages_of(message)):
            if at < _MOST_EMBEDDED and embeddable(text):
                to_embed[len(found)] = text
            found.append(passage)
    if embedder and to_embed:
        vectors = np.rint(embedder.embed(list(to_embed.values())) * VECTOR_SCALE)
        for at, vector in zip(to_embed, vectors.clip(-127, 127).astype(np.int8), strict=True):
            found[at] = replace(found[at], vector=vector.tobytes())
    return found


def embeddable(text: str) -> bool:
    """The default model knows English only: to it all Chinese looks alike."""
    return not words.mostly_unspaced(text)


def hashed(terms: Iterable[str]) -> list[int]:
    return [zlib.crc32(term.encode()) for term in terms]


def _passages_of(message: Message) -> Iterator[tuple[Passage, str]]:
    for number, part in enumerate(message.parts):
        if isinstance(part, ToolUse):
            continue
        name = words.terms(part.name) if isinstance(part, File) else []
        own_words = message.role == "user" and isinstance(part, Text)
        for start, end in _cut(part.text):
            text = part.text[start:end]
            if text.isspace():
                continue
            passage = Passage(
                span=Span(message.id, number, start, end),
                depth=message.depth,
                role=message.role,
                tokens=count(text),
                day=message.created_at.toordinal(),
                cues=cues(text[:_WHOLE_BYTES], own_words=own_words),
                terms=np.array(hashed(words.terms(text) + name), "<u4").tobytes(),
            )
            yield passage, text


def _cut(text: str) -> Iterator[tuple[int, int]]:
    """Runs of whole sentences, ending at a paragraph where that is near.

    Sizes are in UTF-8 bytes, which follow tokens across scripts better than characters do. A huge
    text gets longer passages instead of more of them, so all of it can still be found.
    """
    total = _size(text)
    limit = _WHOLE_BYTES if total <= _WHOLE_BYTES else max(_PASSAGE_BYTES, total // _MOST_PASSAGES)
    first = last = size = 0
    for start, end in _pieces(text, limit):
        grown = size + _size(text[last:end])
        paragraph = total > limit and size > limit // 2 and text.count("\n", last, start) > 1
        if size and (grown > limit or paragraph):
            yield first, last
            size = 0
        if not size:
            first, grown = start, _size(text[start:end])
        last, size = end, grown
    if size:
        yield first, last


def _pieces(text: str, limit: int) -> Iterator[tuple[int, int]]:
    """Sentences. A long one is cut at spaces where it has them, and so is all of a huge text."""
    huge = limit > _WHOLE_BYTES and text.strip()
    for start, end in [(0, len(text))] if huge else words.sentences(text):
        step = limit * (end - start) // _size(text[start:end])
        while end - start > step * 3 // 2:
            space = text.rfind(" ", start + step // 2, start + step)
            cut = space if space > 0 else start + step
            yield start, cut
            start = cut
        yield start, end


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
