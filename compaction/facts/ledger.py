"""The active facts while messages are read, and the rules that every change must pass."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from compaction.memory import Author, Fact, FactChange
from compaction.messages import Message
from compaction.outcomes import Refusal
from compaction.redaction import redact
from compaction.words import terms


@dataclass(frozen=True, slots=True)
class Claim:
    """What some words of a message say."""

    kind: str
    subject: str
    value: str
    quote: str


def apply(facts: Iterable[Fact], changes: Iterable[FactChange]) -> tuple[Fact, ...]:
    """The active facts after these changes, oldest first."""
    active = {fact.key: fact for fact in facts}
    for change in changes:
        active.pop(change.fact.key, None)
        if change.action == "set":
            active[change.fact.key] = change.fact
    return tuple(active.values())


def digest(*parts: object) -> str:
    """A short id that is the same whenever the same chat is read again."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Ledger:
    def __init__(self, facts: Iterable[Fact], forgotten: Sequence[Fact]) -> None:
        self.active = {fact.key: fact for fact in facts}
        self.forgotten = forgotten
        self.changes: list[FactChange] = []
        self.refusals: list[Refusal] = []

    def newest_first(self) -> list[Fact]:
        return list(reversed(self.active.values()))

    def set(self, claim: Claim, source: Message, author: Author, old: Fact | None = None) -> None:
        if self._is_forgotten(claim):
            # The refusal is stored, so it must not bring the words back.
            self.refusals.append(Refusal("", "", "", "The person asked to forget it."))
        elif old and _says(old, claim):
            self.refuse(claim, "It is already known.")
        elif old and _outranks(old, source, claim.quote):
            self.refuse(claim, "A later statement or edit stands.")
        else:
            key = old.key if old else digest(source.id, claim.subject, claim.value)
            pinned = bool(old and old.pinned)
            fact = Fact(
                key, claim.kind, claim.subject, claim.value, claim.quote, source.id, source.depth
            )
            self._record(FactChange("set", replace(fact, author=author, pinned=pinned)))

    def retire(self, old: Fact, source: Message, quote: str) -> None:
        if not _outranks(old, source, quote):
            self._record(
                FactChange("retire", replace(old, source_id=source.id, depth=source.depth))
            )

    def refuse(self, claim: Claim, reason: str) -> None:
        texts = (redact(text, self.forgotten) for text in (claim.subject, claim.value, claim.quote))
        subject, value, quote = texts
        self.refusals.append(Refusal(subject, value, quote, reason))

    def _record(self, change: FactChange) -> None:
        self.changes.append(change)
        self.active.pop(change.fact.key, None)
        if change.action == "set":
            self.active[change.fact.key] = change.fact

    def _is_forgotten(self, claim: Claim) -> bool:
        if not self.forgotten:
            return False
        if any(redact(text, self.forgotten) != text for text in (claim.quote, claim.value)):
            return True
        said = set(terms(claim.value))
        return any(said and said == set(terms(fact.value)) for fact in self.forgotten)


def _outranks(old: Fact, source: Message, quote: str) -> bool:
    """Whether `old` is the person's later word. Within one message, later sentences win."""
    if old.depth != source.depth:
        return old.depth > source.depth
    return old.author == "person" or source.text.find(quote) <= source.text.find(old.quote)


def _says(old: Fact, claim: Claim) -> bool:
    """The subject counts too: "likes: olives" is not "dislikes: olives"."""
    return (old.subject, old.value.casefold()) == (claim.subject, claim.value.casefold())
