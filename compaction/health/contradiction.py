"""Whether a reply goes against a fact. It looks for two plain cases, and stays quiet in doubt."""

import re
from collections.abc import Sequence

from compaction.facts import prose
from compaction.facts.revisions import topic
from compaction.facts.values import clause, figures
from compaction.memory import Fact, Trigger
from compaction.messages import Message
from compaction.outcomes import Signal
from compaction.words import terms

_SHUNNED = re.compile(r"allerg|dislike|avoid|cannot|过敏|不喜欢|避免|不能", re.IGNORECASE)
_SUGGESTS = re.compile(
    r"\b(?:try|recommend|suggest|add|how about|go for|top with)\b|推荐|试试|加入", re.I
)
_WARY = re.compile(
    r"n['’]t\b|\b(?:no|not|never|without|free|avoid\w*|allerg\w*|instead|skip|replac\w+|substitut\w+"
    r"|dislike|alternatives?)\b|[不无别免]|过敏|代替",
    re.IGNORECASE,
)
_IS = r"(?: is| was| of|:|是|为|：) ?(?:still |about |now )?"
_NAME = re.compile(r"[A-Z][\w-]+")


def contradiction(question: str, reply: Message, facts: Sequence[Fact]) -> Signal:
    """A value that the person has just brought up is theirs to change, and is no contradiction."""
    sentences = prose.said(reply.text) if facts else []
    offered = [set(terms(s)) for s in sentences if _SUGGESTS.search(s) and not _WARY.search(s)]
    text, asked = "\n".join(sentences), set(terms(question[:4_000]))
    lowered = text.casefold()
    keys = tuple(
        fact.key
        for fact in facts
        if (offered and _offers_shunned(fact, offered, asked))
        or (fact.subject.casefold() in lowered and _misstates(fact, text, asked))
    )
    return Signal(Trigger.CONTRADICTION, len(keys), 1, bool(keys), (reply.id,) * bool(keys), keys)


def _offers_shunned(fact: Fact, offered: Sequence[set[str]], asked: set[str]) -> bool:
    shunned = topic(fact.value) if _SHUNNED.search(fact.subject) else frozenset()
    return bool(shunned) and not shunned <= asked and any(shunned <= words for words in offered)


def _misstates(fact: Fact, text: str, asked: set[str]) -> bool:
    """As in "your budget is 400", when it is 650."""
    if fact.value.casefold() in text.casefold():
        return False
    known = figures(fact.value)
    pattern = rf"(?:\b(?:your|the|our) |[你您]的|^){re.escape(fact.subject)}{_IS}(.{{1,40}})"
    for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
        value = clause(found[1])
        said = figures(value)
        if known and said and said[0].is_like(known[0]) and not said[0].equals(known[0]):
            return asked.isdisjoint(terms(said[0].text)[:1])
        name = _NAME.match(fact.value) and _NAME.match(value)
        if name and found[0].lower().startswith("your") and name[0] not in fact.value:
            return asked.isdisjoint(terms(name[0]))
    return False
