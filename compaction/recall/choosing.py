"""Choosing what to bring back for one message."""

from collections.abc import Sequence

import numpy as np

from compaction import words
from compaction.inputs import Setup, Snapshot
from compaction.memory import Fact
from compaction.messages import Message, Span
from compaction.recall.ranking import rank
from compaction.tokens import count


def recall(
    question: Message, snapshot: Snapshot, setup: Setup, *, before: int, tokens: int
) -> tuple[Span, ...]:
    index = snapshot.history.index()
    size = index.count_before(before)
    if not size or not setup.policy.recall:
        return ()
    scores = rank(question.text, index, size, setup)
    best = np.argsort(-scores)[: np.count_nonzero(scores)]
    fits = np.cumsum(index.rows["tokens"][best] + 8) * setup.token_ratio <= tokens
    return tuple(index.span(row) for row in sorted(best[fits]))


def search(query: str, snapshot: Snapshot, setup: Setup, *, limit: int) -> list[Span]:
    index = snapshot.history.index()
    if not len(index):
        return []
    scores = rank(query, index, len(index), setup)
    return [index.span(row) for row in np.argsort(-scores)[:limit] if scores[row] > 0]


def relevant_facts(
    question: Message, facts: Sequence[Fact], setup: Setup, *, tokens: int
) -> tuple[Fact, ...]:
    asked, chosen, room = set(words.terms(question.text)), [], tokens / setup.token_ratio
    for fact in facts:
        text = f"{fact.subject}: {fact.value}"
        if asked.intersection(words.terms(text)) and (room := room - count(text) - 4) >= 0:
            chosen.append(fact)
    return tuple(chosen)
