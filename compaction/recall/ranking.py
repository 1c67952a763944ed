"""Scoring passages against a question, by words and by meaning."""

import numpy as np

from compaction import words
from compaction.inputs import Setup
from compaction.recall.index import Index, Scores
from compaction.recall.passage import embeddable, hashed


def rank(question: str, index: Index, size: int, setup: Setup) -> Scores:
    scores = np.zeros(size, np.float32)
    for term in set(hashed(words.terms(question))):
        rows, _ = index.occurrences(term, size)
        scores[rows] += np.log(1 + size / (len(rows) + 1))
    if setup.embedder and embeddable(question):
        cosines = index.similarities(setup.embedder.embed([question])[0], size)
        scores += 10 * np.nan_to_num(cosines - 0.3).clip(0)
    return scores
