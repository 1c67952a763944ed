"""Naming what a stretch of talk was about, in a few of its own words."""

import re
from collections import Counter
from collections.abc import Sequence

from compaction.words import terms

# A capital that does not start a sentence marks a name. Titles and code are marked as such.
_NAME = re.compile(
    r"(?<=[a-z] )([A-Z][\w'+#-]{2,30}(?: [A-Z]\w{1,20}){0,2})|`([^`\s]{3,30})`"
    r"|[《【]([^》】]{2,15})[》】]"
)
_NOUN = re.compile(r"\b(?:an?|the|my|our|some|about|of) ([a-z]{4,20})\b")
_VAGUE = frozenset(
    terms(
        "nice best good great better first second last next thing time other another little name number "
        "different help people kind much many really course something following right monday "
        "tuesday wednesday thursday friday saturday sunday january february march april may june "
        "july august september october november december month week year"
    )
)


def topics(exchanges: Sequence[tuple[str, str]], most: int) -> dict[str, int]:
    """Names and recurring nouns in the order of mention, each with the exchange that began it.

    A topic is one that the person raised and that came up again.
    """
    mentions = Counter(term for texts in exchanges for text in texts for term in set(terms(text)))
    found: dict[tuple[str, ...], tuple[float, str, int]] = {}
    for at, (question, _) in enumerate(exchanges):
        names = ["".join(groups) for groups in _NAME.findall(question)]
        for word in names + _NOUN.findall(question):
            key = tuple(terms(word))
            if key and not _VAGUE.issuperset(key):
                score = min(mentions[term] for term in key) + (1.5 if word in names else 0)
                if score >= 2:
                    found.setdefault(key, (score, word, at))
    best = sorted(found.values(), key=lambda entry: -entry[0])[:most]
    return {word: at for _, word, at in sorted(best, key=lambda entry: entry[2])}
