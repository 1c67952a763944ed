"""Choosing the facts that go in every request."""

from collections.abc import Sequence

from compaction.facts.schema import rank
from compaction.inputs import Setup
from compaction.memory import Fact
from compaction.tokens import count

#: What a fact's line costs beyond its words.
_LINE_TOKENS = 3


def choose_core(facts: Sequence[Fact], setup: Setup, tokens: int) -> tuple[str, ...]:
    """Keys, most needed first: the person's own choices, then by kind, then the newest."""
    chosen = []
    left = tokens / setup.token_ratio
    for fact in sorted(facts, key=_need):
        cost = count(f"{fact.subject} {fact.quote or fact.value}") + _LINE_TOKENS
        if cost <= left:
            chosen.append(fact.key)
            left -= cost
    return tuple(chosen)


def _need(fact: Fact) -> tuple[bool, int, int]:
    return not (fact.pinned or fact.author == "person"), rank(fact.kind), -fact.depth
