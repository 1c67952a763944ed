"""Wording that says what a passage is for, which neither terms nor embeddings capture."""

import re
from enum import IntFlag


class Cue(IntFlag):
    #: It takes back or changes something said earlier.
    REVISES = 1
    #: It states a taste, a rule or a circumstance that goes on holding.
    STANDING = 2


_REVISES = re.compile(
    r"\b(?:actually|instead|rather|chang(?:e|ed|ing)|switch(?:ed)?|correction|scratch that"
    r"|make (?:it|that)|second thoughts?|i meant?|no longer|any ?more|not now|updated?|moved?"
    r"|reschedul\w+|postpon\w+|(?:what|how) about|wrong|mistake|sorry|wait)\b|^\W*no(?:pe)?[,.!]"
    r"|改成|改为|改到|换成|其实|不对|错了|不再|更正|取消|推迟",
    re.IGNORECASE,
)
_STANDING = re.compile(
    r"\bi(?:['’]m| am|['’]ve| have)? (?:\w+ly |do not |don['’]t |can['’]t |cannot |only )?"
    r"(?:prefer|(?:dis)?like(?! to know)|love|hate|enjoy|avoid|refuse|stand|allergic|never|always)\b"
    r"|\b(?:always|never|whenever|from now on|allerg\w+|aversion|intoleran\w+)\b"
    r"|我[^，。]{0,3}(?:喜欢|讨厌|偏好|过敏|从不)|以后|总是|务必",
    re.IGNORECASE,
)


def cues(text: str) -> Cue:
    found = Cue(0)
    if _REVISES.search(text):
        found |= Cue.REVISES
    if _STANDING.search(text):
        found |= Cue.STANDING
    return found
