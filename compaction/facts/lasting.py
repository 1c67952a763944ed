"""Whether a sentence sounds like something that lasts, going by its embedding.

A ridge regression is fitted to the model-written sentences in `examples/`, so that any embedder
will do. They range over many topics, which cancel out: what is left is the difference between
describing oneself and getting on with the task at hand.
"""

from collections.abc import Sequence
from importlib.resources import files
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from compaction.inputs import Embedder

_RIDGE = 1.0
_fitted: WeakKeyDictionary[Embedder, tuple[NDArray[np.float32], NDArray[np.float64]]]
_fitted = WeakKeyDictionary()


def margins(sentences: Sequence[str], embedder: Embedder) -> list[float]:
    """Near 1 for a lasting statement, and near -1 for a passing remark."""
    if not sentences:
        return []
    if embedder not in _fitted:
        _fitted[embedder] = _fit(embedder)
    centre, weights = _fitted[embedder]
    return [float(margin) for margin in (embedder.embed(sentences) - centre) @ weights]


def _fit(embedder: Embedder) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    folder = files("compaction.facts") / "examples"
    lasting, passing = (
        (folder / name).read_text("utf-8").splitlines() for name in ("lasting.txt", "passing.txt")
    )
    vectors = embedder.embed(lasting + passing)
    labels = np.repeat([1.0, -1.0], [len(lasting), len(passing)])
    centre = vectors.mean(axis=0)
    spread = vectors - centre
    dual = np.linalg.solve(spread @ spread.T + _RIDGE * np.eye(len(labels)), labels)
    return centre, spread.T @ dual
