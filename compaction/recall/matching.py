"""How well passages match a query, by words and by meaning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from compaction.policy import Policy
from compaction.recall.cues import Cue
from compaction.recall.index import Index, Rows, Scores
from compaction.recall.passage import hashed
from compaction.recall.query import Query, Vector

# BM25's constants, as usually set for short passages.
_SATURATION = 0.9
_LENGTH_BIAS = 0.4
_NEARBY_DECAY = 0.95
_MOST_TERMS = 24
_FEEDBACK_PASSAGES = 5
# Up to this many passages are all weighed. Of more, only the likeliest and their neighbours are,
# so that a query costs about the same in a chat of any length.
_POOL = 2048
_SEEDS = 96
_SEED_NEIGHBOURS = np.arange(-3, 5)


@dataclass(frozen=True, slots=True)
class Term:
    hash: int
    rarity: float
    rows: Rows
    counts: Rows


def look_up(query: Query, index: Index, size: int) -> list[Term]:
    """The query's rarest terms in the first `size` rows. A period that it names is one more."""
    hashes = np.array(sorted(hashed(query.terms)), np.uint64)
    totals = index.totals(hashes, size)
    order = np.argsort(totals, kind="stable")
    unseen = np.count_nonzero(totals == 0)
    found = []
    for term in hashes[order[max(0, unseen - _MOST_TERMS) : unseen + _MOST_TERMS]].tolist():
        found.append(_term(term, *index.occurrences(term, size), size))
    for period in query.periods:
        rows = np.flatnonzero(period.holds(index.rows["day"][:size]))
        found.append(_term(-1, rows, np.ones_like(rows), size))
    return found


def _term(hash_: int, rows: Rows, counts: Rows, size: int) -> Term:
    return Term(hash_, np.log1p((size - len(rows) + 0.5) / (len(rows) + 0.5)), rows, counts)


def candidates(terms: list[Term], vector: Vector | None, index: Index, size: int) -> Rows:
    """The rows that are worth weighing, in order."""
    if size <= _POOL:
        return np.arange(size)
    matched = np.zeros(size, np.float32)
    for term in terms:
        matched[term.rows] += term.rarity
    some = np.flatnonzero(matched > 0)
    seeds = some[np.argsort(matched[some], kind="stable")[-_SEEDS:]]
    if vector is not None:
        seeds = np.concatenate([seeds, index.nearest(vector, size, _SEEDS)])
    cues = index.rows["cues"][:size].copy()
    revisions = np.flatnonzero(cues & Cue.REVISES.value > 0)
    following = np.searchsorted(revisions, seeds, side="right")
    wanted = [
        np.add.outer(seeds, _SEED_NEIGHBOURS).ravel().clip(0, size - 1),
        revisions[following[following < len(revisions)]],
        np.flatnonzero(cues & Cue.STANDING.value > 0)[-_POOL // 8 :],
    ]
    return np.unique(np.concatenate(wanted))


def by_words(
    terms: list[Term], rows: Rows, lengths: NDArray[np.int32], policy: Policy
) -> tuple[Scores, Scores]:
    """BM25, and the share of the terms' rarity that each row has itself.

    A term that only a neighbour has counts for less: a chat names its subject once, then says "it".
    """
    scores, covered = np.zeros((2, len(rows)), np.float32)
    damping = _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * lengths / max(1, lengths.mean()))
    nearby = np.append(policy.nearby_words * _NEARBY_DECAY ** np.arange(policy.nearby_reach + 1), 0)
    for term in terms:
        if not len(term.rows):
            continue
        after = np.searchsorted(term.rows, rows).clip(max=len(term.rows) - 1)
        distance = np.minimum(abs(term.rows[after] - rows), abs(term.rows[after - 1] - rows))
        counts = term.counts[after] * (distance == 0)
        own = counts * (_SATURATION + 1) / (counts + damping)
        scores += term.rarity * np.maximum(own, nearby[distance.clip(max=len(nearby) - 1)])
        covered += term.rarity * (distance == 0)
    return scores, covered / (sum(term.rarity for term in terms) or 1)


def by_meaning(vector: Vector, vectors: Scores, words: Scores, policy: Policy) -> Scores:
    """Standard scores of likeness to the query and to its best matches; 0 with no vector.

    What the whole chat has in common, such as the speakers' names, is taken out of the query.
    """
    embedded = vectors.any(axis=1)
    scores = np.zeros(len(vectors), np.float32)
    if np.count_nonzero(embedded) > _FEEDBACK_PASSAGES:
        known = vectors if embedded.all() else vectors[embedded]
        centre = known.mean(axis=0)
        direct = standard(known @ (vector - centre * (vector @ centre) / (centre @ centre + 1e-9)))
        best = np.argsort(direct + words[embedded])[-_FEEDBACK_PASSAGES:]
        feedback = standard(known @ (known[best].mean(axis=0) - centre))
        scores[embedded] = standard(direct + policy.feedback_weight * feedback)
    else:
        scores[embedded] = standard(vectors[embedded] @ vector)
    return scores


def standard(scores: Scores) -> Scores:
    if not len(scores):
        return scores
    found: Scores = (scores - scores.mean()) / (scores.std() + 1e-6)
    return found
