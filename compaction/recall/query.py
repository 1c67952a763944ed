"""A message as something to search with."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from compaction import words
from compaction.inputs import Embedder
from compaction.recall.dates import Period, periods
from compaction.recall.passage import embeddable

Vector = NDArray[np.float32]

_END_CHARACTERS = 1000


@dataclass(frozen=True, slots=True)
class Query:
    terms: frozenset[str]
    vector: Vector | None
    periods: list[Period]

    @classmethod
    def of(cls, text: str, embedder: Embedder | None, today: date | None = None) -> Query:
        text = ends(text)
        return cls(frozenset(words.terms(text)), vector_of(text, embedder), periods(text, today))


def ends(text: str) -> str:
    """People say what they want before or after a paste, not inside it."""
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    return f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"


def vector_of(text: str, embedder: Embedder | None) -> Vector | None:
    """Remembered, since the same facts are weighed against every message."""
    if embedder is None or not text.strip() or not embeddable(text):
        return None
    return _embedded(_Identity(embedder), text)


@dataclass(frozen=True, slots=True)
class _Identity:
    """An embedder need not be hashable."""

    embedder: Embedder

    def __hash__(self) -> int:
        return id(self.embedder)


@lru_cache(maxsize=4096)
def _embedded(identity: _Identity, text: str) -> Vector:
    vector: Vector = identity.embedder.embed([text])[0]
    return vector
