"""A branch's passages in memory, searchable by term and by vector."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compaction.messages import Span
from compaction.recall.passage import VECTOR_SCALE, Passage

Scores = NDArray[np.float32]

_ROW = np.dtype(
    [
        ("message", "i8"),
        ("part", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("depth", "i4"),
        ("tokens", "i4"),
        ("day", "i4"),
        ("length", "i4"),
        ("cues", "u1"),
        ("user", "?"),
    ]
)
#: Beyond this many vectors in a segment, sign bits choose which ones are compared in full.
_EXACT = 2048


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

    def joined(self, later: "_Segment") -> "_Segment":
        postings = np.concatenate([self.postings, later.postings])
        postings.sort(kind="stable")
        both = [part for part in (self, later) if len(part.embedded)] or [self]
        return _Segment(
            self.size + later.size,
            postings,
            np.concatenate([part.embedded for part in both]),
            np.concatenate([part.vectors for part in both]),
            np.concatenate([part.signs for part in both], axis=1),
        )

    def without(self, first: int, dropped: int) -> "_Segment":
        """Without its last `dropped` rows, of which `first` is the first."""
        kept = np.searchsorted(self.embedded, first)
        return _Segment(
            self.size - dropped,
            self.postings[self.postings.astype(np.uint32) < first],
            self.embedded[:kept],
            self.vectors[:kept],
            self.signs[:, :kept],
        )

    def nearest(self, vector: Scores, rows: int) -> NDArray[np.intp]:
        """Where in `vectors` to look: the best by sign bits among the first `rows` rows."""
        size = int(np.searchsorted(self.embedded, rows))
        if size <= _EXACT:
            return np.arange(size)
        differing = np.bitwise_count(self.signs[:, :size] ^ _signs(vector[None]))
        return np.argpartition(differing.sum(axis=0, dtype=np.int16), _EXACT)[:_EXACT]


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

    def extended(self, passages: Iterable[Passage]) -> "Index":
        """With these passages too. They come in order, and none is shallower than the last row."""
        new = list(passages)
        if not new:
            return self
        rows = np.array([_row(passage) for passage in new], _ROW)
        if np.any(np.diff(rows["depth"], prepend=self.through) < 0):
            raise ValueError("Passages must be added in order of depth.")
        segments = [*self.segments, _segment(new, rows["length"], len(self))]
        while len(segments) > 1 and segments[-2].size < 2 * segments[-1].size:
            segments[-2:] = [segments[-2].joined(segments[-1])]
        # As plain bytes: NumPy copies structured rows one field at a time.
        joined = np.concatenate([self.rows.view(np.uint8), rows.view(np.uint8)]).view(_ROW)
        return Index(joined, tuple(segments))

    def before(self, depth: int) -> "Index":
        """Only the passages shallower than `depth`: what another branch shares with this one."""
        size, first, segments = self.count_before(depth), 0, []
        for segment in self.segments:
            if first < size:
                dropped = first + segment.size - size
                segments.append(segment.without(size, dropped) if dropped > 0 else segment)
            first += segment.size
        return Index(self.rows[:size], tuple(segments))

    def count_before(self, depth: int) -> int:
        return int(np.searchsorted(self.rows["depth"], depth))

    def span(self, row: int) -> Span:
        return Span(*self.rows[row].item()[:4])

    def occurrences(self, term: int, rows: int) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """Which of the first `rows` rows have this term, and how often."""
        bounds = np.array([term << 32, term << 32 | rows], np.uint64)
        found = [
            part.postings[slice(*part.postings.searchsorted(bounds))] for part in self.segments
        ]
        return np.unique(np.concatenate(found).astype(np.uint32), return_counts=True)

    def similarities(self, vector: Scores, rows: int) -> Scores:
        """Cosines for the first `rows` rows: NaN with no vector, or when plainly far off."""
        found = np.full(rows, np.nan, np.float32)
        for segment in self.segments:
            if segment.vectors.shape[1] == len(vector):
                near = segment.nearest(vector, rows)
                found[segment.embedded[near]] = np.einsum("ij,j", segment.vectors[near], vector)
        return found / VECTOR_SCALE


def _row(passage: Passage) -> tuple[int, ...]:
    span = passage.span
    return (
        *(span.message_id, span.part, span.start, span.end),
        *(passage.depth, passage.tokens, passage.day, len(passage.terms) // 4, passage.cues),
        passage.role == "user",
    )


def _segment(passages: Sequence[Passage], lengths: NDArray[np.int32], first: int) -> _Segment:
    rows = np.arange(first, first + len(passages), dtype=np.uint64)
    terms = np.frombuffer(b"".join([passage.terms for passage in passages]), "<u4")
    postings = terms.astype(np.uint64) << np.uint64(32) | rows.repeat(lengths)
    postings.sort()
    packed = [passage.vector for passage in passages]
    embedded = np.flatnonzero(np.fromiter(map(len, packed), np.intp))
    vectors = np.frombuffer(b"".join(packed), np.int8).reshape(len(embedded), max(map(len, packed)))
    return _Segment(len(passages), postings, embedded + first, vectors, _signs(vectors))


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8)))
    return np.ascontiguousarray(padded.view(np.uint64).T)
