"""Naming what a stretch of talk was about, in a few of its own words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from compaction.words import terms

# A capital that does not start a sentence marks a name. Titles and code are marked as such.
_NAME = re.compile(
    r"(?<=[a-z] )([A-Z][\w'+#-]{2,30}(?: [A-Z]\w{1,20}){0,2})|`([^`\s]{3,30})`"
    r"|[《【]([^》】]{2,15})[》】]"
)
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|my|our|some|about) (?=((?:[a-z]{1,20}\b ?){1,3}))")
_VAGUE = frozenset(
    terms(
        "nice best good great better first second last next thing time lot bit way little name "
        "number different help people kind monday tuesday wednesday thursday friday saturday "
        "sunday january february march april may june july august september october november "
        "december day month week year"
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
        for word in [*names, *_nouns(question)]:
            key = tuple(terms(word))
            if key and not _VAGUE.issuperset(key):
                score = min(mentions[term] for term in key) + (1.5 if word in names else 0)
                if score >= 2:
                    found.setdefault(key, (score, word, at))
    best = sorted(found.values(), key=lambda entry: -entry[0])[:most]
    return {word: at for _, word, at in sorted(best, key=lambda entry: entry[2])}


def _nouns(text: str) -> Iterator[str]:
    """The one or two words from an article to the next stop word."""
    for following in _AFTER_ARTICLE.findall(text):
        if 0 < len(words := list(takewhile(terms, following.split()))) <= 2:
            yield " ".join(words)
