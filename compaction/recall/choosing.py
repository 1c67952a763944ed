"""Choosing what to bring back for one message, and for the model's own searches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from compaction import words
from compaction.inputs import Setup, Snapshot
from compaction.messages import Message, Span
from compaction.policy import Policy
from compaction.recall.cues import Cue
from compaction.recall.index import Index
from compaction.recall.need import Need, need
from compaction.recall.query import Query, ends
from compaction.recall.ranking import Ranking, rank

# What a passage and a new day cost beyond their text: "Assistant: " and a line end; a date line.
_SPEAKER_TOKENS = 3
_DATE_TOKENS = 9
#: Corrections are looked for to this many of the best passages.
_LEADERS = 6
_MOST_TRIED = 400


def recall(
    question: Message, snapshot: Snapshot, setup: Setup, *, before: int, tokens: int
) -> tuple[Span, ...]:
    """Passages shallower than `before`, in order, that cost at most `tokens` as they are sent."""
    policy = setup.policy
    if not policy.recall or tokens <= 0 or before <= 0:
        return ()
    needed = need(question.text, policy)
    if needed is Need.NONE:
        return ()
    index = snapshot.history.index()
    query = Query.of(question.text, setup.embedder, question.created_at.date())
    ranking = rank(query, index, index.count_before(before), policy)
    if ranking is None:
        return ()
    if needed is Need.FULL and _related(ranking, policy).any():
        eligible = np.ones(len(ranking.rows), np.bool_)
    else:
        eligible = _bears_on(ranking, query, snapshot, policy)
        tokens = int(tokens * policy.recall_light_share)
    order = _with_corrections(ranking, ranking.best(eligible)[:_MOST_TRIED].tolist(), policy)
    chosen = _within(tokens / setup.token_ratio, order, ranking)
    return _merged(sorted(ranking.rows[chosen].tolist()), index)


def search(query: str, snapshot: Snapshot, setup: Setup, *, limit: int) -> list[Span]:
    """The best passages of the whole branch, best first; none when nothing is like the query."""
    index = snapshot.history.index()
    ranking = rank(Query.of(query, setup.embedder), index, len(index), setup.policy)
    if ranking is None:
        return []
    best = ranking.best(_related(ranking, setup.policy))[:limit]
    return [index.span(row) for row in ranking.rows[best]]


def _related(ranking: Ranking, policy: Policy) -> NDArray[np.bool_]:
    return (ranking.coverage > 0) | (ranking.similarity >= policy.recall_close_similarity / 2)


def _close(ranking: Ranking, policy: Policy) -> NDArray[np.bool_]:
    return (ranking.coverage >= policy.recall_close_coverage) | (
        ranking.similarity >= policy.recall_close_similarity
    )


def _bears_on(
    ranking: Ranking, query: Query, snapshot: Snapshot, policy: Policy
) -> NDArray[np.bool_]:
    """The person's tastes and rules and, if the message returns to an old subject, that subject."""
    # Words cannot show that a taste has no bearing, so without a vector it gets the benefit.
    unknown = ~ranking.vectors.any(axis=1)
    touched = unknown | (ranking.coverage > 0) | (ranking.similarity >= policy.standing_similarity)
    about_self = ranking.passages["user"] & ranking.has(Cue.FIRST_PERSON) & ranking.has(Cue.STATES)
    standing: NDArray[np.bool_] = (ranking.has(Cue.STANDING) & touched) | (
        about_self & (ranking.similarity >= policy.recall_close_similarity / 2)
    )
    last_turn = " ".join(ends(message.text) for message in snapshot.tail[-3:-1])
    continued = len(query.terms.intersection(words.terms(last_turn)))
    if continued >= len(query.terms) * policy.recall_close_coverage:
        return standing
    close = _close(ranking, policy)
    # What follows a match is often its answer.
    answers = np.append(False, close[:-1] & (np.diff(ranking.rows) == 1))
    return np.asarray(standing | close | answers)


def _with_corrections(ranking: Ranking, order: list[int], policy: Policy) -> Iterator[list[int]]:
    """Groups that go whole or not at all: an old value is worse than none without its new one."""
    revisions = np.flatnonzero(ranking.has(Cue.REVISES))
    depths, days = ranking.passages["depth"], ranking.passages["day"]
    on_subject = ranking.coverage[revisions] >= policy.recall_close_coverage
    for at in order[:_LEADERS]:
        later = depths[revisions] - depths[at]
        soon = (later > 0) & (later <= policy.correction_reach) & (days[revisions] == days[at])
        alike = ranking.vectors[revisions] @ ranking.vectors[at] >= policy.recall_close_similarity
        latest = revisions[(later > 0) & (alike | on_subject)][-1:]
        yield [at, *revisions[soon][:2].tolist(), *latest.tolist()]
    yield from ([at] for at in order[_LEADERS:])


def _within(room: float, groups: Iterable[list[int]], ranking: Ranking) -> list[int]:
    tokens, days = ranking.passages["tokens"].tolist(), ranking.passages["day"].tolist()
    chosen: set[int] = set()
    dated: set[int] = set()
    for group in groups:
        new = set(group) - chosen
        new_days = {days[at] for at in new} - dated
        cost = sum(tokens[at] + _SPEAKER_TOKENS for at in new) + _DATE_TOKENS * len(new_days)
        if cost <= room:
            room -= cost
            chosen |= new
            dated |= new_days
    return list(chosen)


def _merged(rows: list[int], index: Index) -> tuple[Span, ...]:
    spans: list[Span] = []
    for previous, row in zip([-2, *rows], rows, strict=False):
        span = index.span(row)
        last = spans[-1] if row == previous + 1 else None
        if last and (last.message_id, last.part) == (span.message_id, span.part):
            spans[-1] = replace(last, end=span.end)
        else:
            spans.append(span)
    return tuple(spans)
