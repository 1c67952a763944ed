"""Facts that the summariser offers, checked against the messages that they claim to quote."""

import re
from collections.abc import Iterable, Mapping, Sequence

from compaction.facts.cues import HEDGE, REFUSAL
from compaction.facts.ledger import Claim, Ledger
from compaction.facts.schema import kinds, rank
from compaction.memory import Fact
from compaction.messages import Message
from compaction.policy import Policy
from compaction.quoting import tag
from compaction.redaction import redact
from compaction.summariser.answers import Offer
from compaction.summariser.transcript import enclose
from compaction.tokens import count
from compaction.words import mostly_unspaced, terms

#: A person can hold several of these on one subject: a second allergy does not cure the first.
_MANY_VALUED = ("instruction", "constraint", "preference", "task")
_QUOTE_MARKS = "'’‘\"“”"


def prompt(policy: Policy) -> str:
    listed = "\n".join(f"- {name}: {meaning}" for name, meaning in kinds(policy).items())
    return f"{policy.facts_prompt}\n\nThe kinds of fact:\n{listed}"


def known(ledger: Ledger, tokens: int) -> tuple[dict[str, Fact], str]:
    """The facts to show the summariser within `tokens`: by their short ids, and as text."""
    shown: dict[str, Fact] = {}
    tags = []
    for fact in sorted(ledger.newest_first(), key=lambda fact: rank(fact.kind)):
        name = f"F{len(shown) + 1}"
        text = redact(f"{fact.subject}: {fact.value}", ledger.forgotten)
        line = tag("fact", text, id=name, kind=fact.kind)
        if (tokens := tokens - count(line) - 1) < 0:
            break
        shown[name] = fact
        tags.append(line)
    return shown, enclose("facts", tags)


def weigh(
    offers: Iterable[Offer],
    shown: Mapping[str, Fact],
    messages: Sequence[Message],
    ledger: Ledger,
    policy: Policy,
    since: int = 0,
) -> None:
    """Enters the sound offers in the order in which they were said, and refuses the others.

    Messages before `since` were settled long ago. Reading them again must not undo what followed.
    """
    sound = []
    for offer in offers:
        found = _source(offer, messages)
        if reason := _flaw(offer, found, policy, since):
            ledger.refuse(Claim(offer.kind, offer.subject, offer.value, offer.quote), reason)
        elif found:
            sound.append((offer, *found))
    for offer, source, quote in sorted(sound, key=lambda s: (s[1].depth, s[1].text.find(s[2]))):
        claim = _claim(offer, quote[: policy.quote_characters])
        named = shown.get(offer.replaces)
        old = ledger.active.get(named.key) if named else _same(claim, source, ledger)
        if offer.action == "set":
            ledger.set(claim, source, "model", old)
        elif old:
            ledger.retire(old, source, quote)


def _flaw(offer: Offer, found: tuple[Message, str] | None, policy: Policy, since: int) -> str:
    if not found:
        return "The person did not say or accept these words."
    if found[0].depth < since:
        return "Its message has been read already."
    if offer.action == "retire":
        return ""
    if offer.kind not in kinds(policy):
        return "The policy has no such kind of fact."
    if not (offer.subject.strip() and offer.value.strip()):
        return "It has no subject or no value."
    if found[0].role == "user" and HEDGE.match(found[1]):
        return "The person was not sure of it."
    return ""


def _source(offer: Offer, messages: Sequence[Message]) -> tuple[Message, str] | None:
    """The newest message in which the person said it, or else the reply that they accepted."""
    for message in reversed(messages):
        if message.role == "user" and (words := _find(offer.quote, message)):
            return message, words
    for reply, answer in zip(messages[-2::-1], messages[::-1], strict=False):
        accepted = answer.role == "user" and _find(offer.agreement, answer)
        if accepted and not REFUSAL.match(answer.text) and (words := _find(offer.quote, reply)):
            return reply, words
    return None


def _find(quote: str, message: Message) -> str:
    """The message's own words. Models straighten quotation marks and respace what they copy."""
    quote = quote.strip()
    if not any(map(str.isalnum, quote)):
        return ""
    if quote in message.text:
        return quote
    loose = (
        "".join(f"[{_QUOTE_MARKS}]" if c in _QUOTE_MARKS else re.escape(c) for c in word)
        for word in quote.split()
    )
    found = re.search(r"\s+".join(loose), message.text, re.IGNORECASE)
    return found[0] if found else ""


def _claim(offer: Offer, quote: str) -> Claim:
    subject, value = (" ".join(text.split()) for text in (offer.subject, offer.value))
    translated = mostly_unspaced(quote) and value.isascii() and re.search("[a-z]{3}", value)
    if translated and value not in quote:
        value = quote
    return Claim(offer.kind, subject, value, quote)


def _same(claim: Claim, source: Message, ledger: Ledger) -> Fact | None:
    """The known fact that this one restates or replaces, though the summariser did not say so."""
    said = set(terms(claim.value))
    for fact in ledger.newest_first():
        same_words = bool(said) and said == set(terms(fact.value))
        if fact.subject.casefold() == claim.subject.casefold():
            figures = all(re.search(r"\d", value) for value in (fact.value, claim.value))
            if same_words or figures or claim.kind not in _MANY_VALUED:
                return fact
        elif fact.source_id == source.id and (
            same_words or (fact.author == "rule" and fact.quote == claim.quote)
        ):
            return fact
    return None
