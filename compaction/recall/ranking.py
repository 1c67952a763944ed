"""One order for a branch's passages: their match, their neighbours' and what they are good for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compaction.policy import Policy
from compaction.recall import matching
from compaction.recall.cues import Cue
from compaction.recall.index import Index, Rows, Scores
from compaction.recall.query import Query

_MATCH_WEIGHT = 2.2
_SPREAD_STEPS = (1.0, 0.7, 0.5)
_DETAILS = Cue.SPECIFIC | Cue.FIRST_PERSON | Cue.STATES | Cue.REVISES


@dataclass(frozen=True, slots=True)
class Ranking:
    """Candidate passages in the order of the branch, with a value for each in every array."""

    rows: Rows
    #: Their columns of the index.
    passages: NDArray[Any]
    scores: Scores
    #: Unlike scores, these two do not depend on how well the others match.
    coverage: Scores
    similarity: Scores
    vectors: Scores

    def has(self, cue: Cue) -> NDArray[np.bool_]:
        return _has(self.passages, cue)

    def best(self, eligible: NDArray[np.bool_]) -> Rows:
        """Positions, best first. Of equals the later is first."""
        order = np.argsort(self.scores, kind="stable")[::-1]
        return order[eligible[order]]


def rank(query: Query, index: Index, size: int, policy: Policy) -> Ranking | None:
    """Among the first `size` rows, from which alone the statistics come."""
    terms = matching.look_up(query, index, size) if size else []
    rows = matching.candidates(terms, query.vector, index, size)
    if not len(rows):
        return None
    passages = index.rows.take(rows)
    by_words, coverage = matching.by_words(terms, rows, passages["length"], policy)
    scores = matching.standard(by_words)
    vector = np.zeros(0, np.float32) if query.vector is None else query.vector
    vectors = index.vectors(rows, len(vector))
    scores += policy.meaning_weight * matching.by_meaning(vector, vectors, scores, policy)
    # On one scale with an embedder or without, so that the bonuses mean the same.
    scores = matching.standard(scores) * _MATCH_WEIGHT
    scores += _from_neighbours(scores, rows, passages["day"], policy)
    scores += policy.subject_bonus * np.isin(passages["lead"], [term.hash for term in terms])
    scores += _worth(passages, policy)
    return Ranking(rows, passages, scores, coverage, vectors @ vector, vectors)


def _from_neighbours(scores: Scores, rows: Rows, days: NDArray[np.int32], policy: Policy) -> Scores:
    """An answer seldom repeats the words of its question."""
    given, gained = scores.clip(0), np.zeros_like(scores)
    for step, decay in enumerate(_SPREAD_STEPS, start=1):
        share = decay * ((rows[step:] - rows[:-step] == step) & (days[step:] == days[:-step]))
        gained[step:] = np.maximum(gained[step:], given[:-step] * share * policy.spread_forward)
        gained[:-step] = np.maximum(gained[:-step], given[step:] * share * policy.spread_back)
    return gained


def _worth(passages: NDArray[Any], policy: Policy) -> Scores:
    """How likely a passage is to be asked for, whatever the question."""
    worth: Scores = (
        policy.standing_bonus * _has(passages, Cue.STANDING)
        + policy.event_bonus * _has(passages, Cue.EVENT)
        + policy.detail_bonus * np.bitwise_count(passages["cues"] & _DETAILS.value)
        + policy.opening_bonus * passages["opens_day"]
        - policy.long_reply_penalty * np.log(passages["siblings"]) * ~passages["user"]
    )
    return worth


def _has(passages: NDArray[Any], cue: Cue) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = passages["cues"] & cue.value > 0
    return found
