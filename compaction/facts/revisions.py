"""Finding the earlier fact that a sentence repeats, replaces or withdraws."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from compaction.facts import cues
from compaction.facts.ledger import Claim, Ledger
from compaction.facts.statements import Statement, changed_slot
from compaction.facts.values import clause, figures
from compaction.inputs import Setup
from compaction.memory import Fact
from compaction.messages import Message
from compaction.words import terms

#: Words that say how firmly or which way something is meant, and not what it is about.
_MANNER = frozenset(
    terms(
        "always never please really strongly strictly ever going forward future keep make "
        "use using "
        "give want need like love prefer enjoy hate dislike avoid stop sure remember "
        "actually still "
        "much also anything thing rule include add eat longer"
    )
)
_SYNONYMS = {
    term: terms(words)[0]
    for words in ("short brief concise terse succinct", "answers replies responses")
    for term in terms(words)
}
#: "Make it Friday" can mean so many things that it reaches back only this many messages.
_NEARBY = 6
_COMPARED = 5


@lru_cache(maxsize=4096)
def topic(text: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(term, term) for term in terms(text)) - _MANNER


def may_revise(sentence: str) -> bool:
    patterns = (cues.CHANGE, cues.WITHDRAWAL, cues.TAKE_BACK, *cues.SWAPS)
    return any(pattern.search(sentence) for pattern in patterns) or bool(changed_slot(sentence))


def revise(sentence: str, source: Message, before: Sequence[Message], ledger: Ledger) -> bool:
    """Applies the sentence if it changes or withdraws a known fact."""
    facts = ledger.newest_first()
    plain = sentence.replace("’", "'")
    if cues.HEDGE.match(plain) or cues.INQUIRY.match(plain):
        return False
    if new := _named(sentence, facts) or _swapped(plain, facts) or _implied(plain, before, facts):
        old, value = new
        ledger.set(Claim(old.kind, old.subject, value, sentence), source, "rule", old)
        return True
    if (slot := changed_slot(sentence)) and slot.kind == "constraint" and figures(slot.value):
        ledger.set(slot, source, "rule")
        return True
    withdrawn = _withdrawn(plain, source, facts)
    for fact in withdrawn:
        ledger.retire(fact, source, sentence)
    return bool(withdrawn)


def earlier(stated: Statement, ledger: Ledger, setup: Setup) -> Fact | None:
    """The fact whose place this statement takes: the same subject, or the same thing reworded."""
    claim, facts = stated.claim, ledger.newest_first()
    if stated.single:
        return next((fact for fact in facts if topic(fact.subject) == topic(claim.subject)), None)
    about = topic(claim.value)
    tastes = ("preference", "instruction")
    related = [
        fact
        for fact in facts
        if about & topic(fact.value)
        and (fact.kind == claim.kind or (fact.kind in tastes and claim.kind in tastes))
    ]
    for fact in related:
        if about == topic(fact.value) and topic(fact.quote) - about <= topic(claim.quote) | topic(
            fact.subject
        ):
            return fact
    alike = [fact for fact in related if fact.kind == claim.kind == "preference"][:_COMPARED]
    if alike and setup.embedder and claim.quote.isascii():
        vectors = setup.embedder.embed([claim.quote, *(f.quote or f.value for f in alike)])
        likeness = vectors[1:] @ vectors[0]
        best = alike[int(likeness.argmax())]
        # "Cats" and "dogs" embed alike, so one wording must also hold all that the other names.
        nested = about <= topic(best.quote) or topic(best.value) <= topic(claim.quote)
        if nested and likeness.max() >= setup.policy.same_fact_similarity:
            return best
    return None


def _named(sentence: str, facts: Sequence[Fact]) -> tuple[Fact, str] | None:
    if (slot := changed_slot(sentence)) and (named := topic(slot.subject)):
        matching = [fact for fact in facts if named <= topic(fact.subject)]
        exact = [fact for fact in matching if named == topic(fact.subject)]
        if exact or len(matching) == 1:
            return (exact or matching)[0], slot.value
    return None


def _swapped(sentence: str, facts: Sequence[Fact]) -> tuple[Fact, str] | None:
    for swap in filter(None, (pattern.search(sentence) for pattern in cues.SWAPS)):
        old, new = swap["old"].rstrip("."), swap["new"].rstrip(".")
        for fact in facts:
            settled = fact.kind not in ("preference", "instruction")
            if settled and topic(old) and topic(old) == topic(fact.value):
                return fact, new
    return None


def _implied(
    sentence: str, before: Sequence[Message], facts: Sequence[Fact]
) -> tuple[Fact, str] | None:
    """The fact that "make it 650" is about: one just named, or else the last with a like value."""
    found = cues.CHANGE.search(sentence)
    value = clause(sentence[found.end() :]) if found else ""
    if len(new := figures(value)) != 1:
        return None
    alike = [
        fact
        for fact in facts
        if fact.value != fact.quote
        and fact.kind not in ("preference", "instruction")
        and any(map(new[0].is_like, figures(fact.value)[:1]))
    ]
    for text in (sentence, *(message.text for message in reversed(before))):
        words = set(terms(text))
        if named := [fact for fact in alike if topic(fact.subject) <= words]:
            return named[0], value
    if not alike:
        return None
    asked = [m for m in before if m.role == "user" and m.id != alike[0].source_id]
    rival = any(new[0].is_like(figure) for message in asked for figure in figures(message.text))
    near = bool(before) and before[-1].depth - alike[0].depth < _NEARBY
    return None if rival or (new[0].sort in ("date", "time") and not near) else (alike[0], value)


def _withdrawn(sentence: str, source: Message, facts: Sequence[Fact]) -> list[Fact]:
    if cues.TAKE_BACK.search(sentence):
        recent = [f for f in facts if f.quote and 0 <= source.depth - f.depth <= 2]
        return recent[:1]
    found = cues.WITHDRAWAL.search(sentence)
    if not found or cues.NEGATIVE_WITHDRAWAL.search(sentence) or re.search("[?？]$", sentence):
        return []
    about = topic(clause(found[found.lastgroup or 0]))
    return [
        fact
        for fact in facts
        if about
        and about <= topic(f"{fact.subject} {fact.value} {fact.quote}")
        and 2 * len(about) >= min(len(topic(fact.value)), 2 * len(topic(fact.subject) - about) + 1)
    ][:1]


def extended(stated: Statement, quote: str) -> Statement:
    claim = stated.claim
    value = quote if claim.value == claim.quote else claim.value
    return replace(stated, claim=replace(claim, value=value, quote=quote))
