"""A branch's passages in memory, searchable by term and by vector."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compaction.messages import Span
from compaction.recall.passage import VECTOR_SCALE, Passage

Scores = NDArray[np.float32]
Rows = NDArray[np.intp]

_ROW = np.dtype(
    [
        ("message", "i8"),
        ("part", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("depth", "i4"),
        ("tokens", "i4"),
        ("day", "i4"),
        ("cues", "u1"),
        ("user", "?"),
        # How many terms it has, and the first of them.
        ("length", "i4"),
        ("lead", "u4"),
        # How many passages its message has.
        ("siblings", "i4"),
        ("opens_day", "?"),
    ],
    align=True,
)
_SHORT_LIST = 8
#: More bits than any two vectors differ by.
_FAR = 8192


@dataclass(frozen=True, slots=True, eq=False)
class _Segment:
    """The terms and vectors of consecutive rows. It is never changed, so threads can share it."""

    size: int
    #: Sorted `term << 32 | row`, once for each time that the row has the term.
    postings: NDArray[np.uint64]
    #: The rows that have a vector, their vectors, and those vectors' sign bits by 64s.
    embedded: NDArray[np.intp]
    vectors: NDArray[np.int8]
    signs: NDArray[np.uint64]

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    def joined(self, later: _Segment) -> _Segment:
        postings = np.concatenate([self.postings, later.postings])
        postings.sort(kind="stable")
        # After a change of embedding model, only the newer vectors can be compared with a query.
        width = (later if later.vectors.size else self).width
        both = [part for part in (self, later) if part.width == width]
        return _Segment(
            self.size + later.size,
            postings,
            np.concatenate([part.embedded for part in both]),
            np.concatenate([part.vectors for part in both]),
            np.concatenate([part.signs for part in both], axis=1),
        )

    def without(self, first: int, dropped: int) -> _Segment:
        """Without its last `dropped` rows, of which `first` is the first."""
        kept = np.searchsorted(self.embedded, first)
        return _Segment(
            self.size - dropped,
            self.postings[self.postings.astype(np.uint32) < first],
            self.embedded[:kept],
            self.vectors[:kept],
            self.signs[:, :kept],
        )

    def bounds(self, terms: NDArray[np.uint64], size: int) -> tuple[Rows, Rows]:
        """Where each term's postings for rows below `size` start and end."""
        first = terms << np.uint64(32)
        return self.postings.searchsorted(first), self.postings.searchsorted(
            first | np.uint64(size)
        )


@dataclass(frozen=True, slots=True, eq=False)
class Index:
    """An immutable value. Rows are passages, in the order of the branch.

    Segments merge when they are of like size, so appending costs little and there are few of them.
    """

    rows: NDArray[Any] = field(default_factory=lambda: np.empty(0, _ROW))
    segments: tuple[_Segment, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def through(self) -> int:
        """The depth of the last passage; -1 when there is none."""
        return int(self.rows["depth"][-1]) if len(self) else -1

    def extended(self, passages: Iterable[Passage]) -> Index:
        """With these passages too. They come in order, and each message's come together."""
        new = list(passages)
        if not new:
            return self
        rows = _rows(new, self.rows["day"][-1] if len(self) else 0)
        if np.any(np.diff(rows["depth"], prepend=self.through) < 0):
            raise ValueError("Passages must be added in order of depth.")
        segments = [*self.segments, _segment(new, rows["length"], len(self))]
        while len(segments) > 1 and segments[-2].size < 2 * segments[-1].size:
            segments[-2:] = [segments[-2].joined(segments[-1])]
        # As plain bytes: NumPy copies structured rows one field at a time.
        joined = np.concatenate([self.rows.view(np.uint8), rows.view(np.uint8)]).view(_ROW)
        return Index(joined, tuple(segments))

    def before(self, depth: int) -> Index:
        """Only the passages shallower than `depth`: what another branch shares with this one."""
        size, first, segments = self.count_before(depth), 0, []
        for segment in self.segments:
            if first < size:
                dropped = first + segment.size - size
                segments.append(segment.without(size, dropped) if dropped > 0 else segment)
            first += segment.size
        return Index(self.rows[:size], tuple(segments))

    def count_before(self, depth: int) -> int:
        return bisect_left(self.rows["depth"], depth)

    def span(self, row: int) -> Span:
        return Span(*self.rows[row].item()[:4])

    def totals(self, terms: NDArray[np.uint64], size: int) -> Rows:
        """How often each term is in the first `size` rows."""
        found = np.zeros(len(terms), np.intp)
        for segment in self.segments:
            starts, ends = segment.bounds(terms, size)
            found += ends - starts
        return found

    def occurrences(self, term: int, size: int) -> tuple[Rows, Rows]:
        """Which of the first `size` rows have this term, and how often."""
        key, found = np.array([term], np.uint64), []
        for segment in self.segments:
            (start,), (end,) = segment.bounds(key, size)
            found.append(segment.postings[start:end].astype(np.uint32))
        rows = np.concatenate(found, dtype=np.intp)
        firsts = np.flatnonzero(np.diff(rows, prepend=-1) > 0)
        return rows[firsts], np.diff(firsts, append=len(rows))

    def vectors(self, rows: Rows, width: int) -> Scores:
        """Of these rows. One with no vector of this width gets zeros."""
        found = np.zeros((len(rows), width), np.int8)
        for segment in self._embedded(width):
            at = segment.embedded.searchsorted(rows).clip(max=len(segment.embedded) - 1)
            here = segment.embedded[at] == rows
            found[here] = segment.vectors[at[here]]
        return np.multiply(found, 1 / VECTOR_SCALE, dtype=np.float32)

    def nearest(self, vector: Scores, size: int, limit: int) -> Rows:
        """Of the first `size` rows, those most like the vector. Sign bits make a short list."""
        differing = np.full(len(self), _FAR, np.int16)
        signs = _signs(vector[None])
        for segment in self._embedded(len(vector)):
            bits = np.bitwise_count(segment.signs ^ signs)
            differing[segment.embedded] = bits.sum(axis=0, dtype=np.int16)
        differing = differing[:size]
        enough = np.bincount(differing).cumsum().searchsorted(limit * _SHORT_LIST)
        rows = np.flatnonzero(differing <= min(int(enough), _FAR - 1))[-2 * limit * _SHORT_LIST :]
        best: Rows = rows[np.argsort(self.vectors(rows, len(vector)) @ vector)[-limit:]]
        return best

    def _embedded(self, width: int) -> list[_Segment]:
        return [part for part in self.segments if part.vectors.size and part.width == width]


def _rows(passages: Sequence[Passage], day_before: int) -> NDArray[Any]:
    rows = np.array([_row(passage) for passage in passages], _ROW)
    rows["opens_day"] = np.diff(rows["day"], prepend=day_before) != 0
    _, message, sizes = np.unique(rows["depth"], return_inverse=True, return_counts=True)
    rows["siblings"] = sizes[message]
    return rows


def _row(passage: Passage) -> tuple[int, ...]:
    span, terms = passage.span, passage.terms
    return (
        *(span.message_id, span.part, span.start, span.end),
        *(passage.depth, passage.tokens, passage.day, passage.cues, passage.role == "user"),
        *(len(terms) // 4, int.from_bytes(terms[:4], "little"), 1, False),
    )


def _segment(passages: Sequence[Passage], lengths: NDArray[np.int32], first: int) -> _Segment:
    rows = np.arange(first, first + len(passages), dtype=np.uint64)
    terms = np.frombuffer(b"".join([passage.terms for passage in passages]), "<u4")
    postings = terms.astype(np.uint64) << np.uint64(32) | rows.repeat(lengths)
    postings.sort()
    width = next((len(passage.vector) for passage in reversed(passages) if passage.vector), 0)
    embedded = np.flatnonzero([0 < len(passage.vector) == width for passage in passages])
    packed = b"".join([passages[at].vector for at in embedded.tolist()])
    vectors = np.frombuffer(packed, np.int8).reshape(len(embedded), width)
    return _Segment(len(passages), postings, embedded + first, vectors, _signs(vectors))


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8)))
    return np.ascontiguousarray(padded.view(np.uint64).T)
