"""Which of the facts beyond the core share bear on a message."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from compaction import words
from compaction.inputs import Setup
from compaction.memory import Fact
from compaction.messages import Message
from compaction.recall.need import Need, need
from compaction.recall.query import Query, ends, vector_of
from compaction.tokens import count

#: These bind a reply that never names them, so they go first.
_BINDING = frozenset({"instruction", "constraint"})
_BINDING_BONUS = 0.2
#: What a word that no other fact has is worth, as similarity.
_WORD_BONUS = 0.15
#: Older facts go by words alone, so that a first turn after a restart is not spent embedding.
_MOST_EMBEDDED = 128
_LINE_TOKENS = 4


def relevant_facts(
    question: Message, facts: Sequence[Fact], setup: Setup, *, tokens: int
) -> tuple[Fact, ...]:
    """Most relevant first. `facts` come oldest first."""
    if not facts or tokens <= 0 or need(question.text, setup.policy) is Need.NONE:
        return ()
    query = Query.of(question.text, setup.embedder)
    shared = [query.terms & _read(_text(fact))[0] for fact in facts]
    holders = Counter(term for terms in shared for term in terms)
    scored = []
    for at, (fact, terms) in enumerate(zip(facts, shared, strict=True)):
        score = _WORD_BONUS * sum(holders[term] ** -0.5 for term in terms)
        if query.vector is not None and at >= len(facts) - _MOST_EMBEDDED:
            vector = vector_of(_text(fact), setup.embedder)
            score += 0 if vector is None else float(vector @ query.vector)
        score += _BINDING_BONUS * (fact.kind in _BINDING)
        if score >= setup.policy.standing_similarity:
            scored.append((score, at))
    chosen, room = [], tokens / setup.token_ratio
    for _, at in sorted(scored, reverse=True):
        cost = _read(_text(facts[at]))[1] + _LINE_TOKENS
        if cost <= room:
            room -= cost
            chosen.append(facts[at])
    return tuple(chosen)


def _text(fact: Fact) -> str:
    return ends(fact.quote if fact.value in fact.quote else f"{fact.subject}: {fact.value}")


@lru_cache(maxsize=8192)
def _read(text: str) -> tuple[frozenset[str], int]:
    return frozenset(words.terms(text)), count(text)
