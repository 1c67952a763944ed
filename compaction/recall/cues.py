"""Wording that says what a passage is good for, which neither terms nor embeddings capture."""

import re
from enum import IntFlag


class Cue(IntFlag):
    #: The person takes back or changes something said earlier.
    REVISES = 1
    #: The person states a taste, a rule or a circumstance that goes on holding.
    STANDING = 2
    #: It says when something happened, or will.
    EVENT = 4
    #: It has a name, a title or a number.
    SPECIFIC = 8
    FIRST_PERSON = 16
    #: It does not end in a question.
    STATES = 32


_REVISES = r"""
    \b(?: actually | instead | rather | chang(?:e|ed|ing) | switch(?:ed)? | correction | wrong
        | scratch\ that | make\ (?:it|that) | second\ thoughts? | i\ meant? | no\ longer
        | any\ ?more | updated? | moved? | reschedul\w+ | postpon\w+ | cancel\w* | mistake
        | (?:what|how)\ about | sorry | wait | not\ (?:right|correct) | (?:won|doesn)['’]t\ work
        | (?:any|some)thing\ else )\b
    | ^\W*no(?:pe)?\b
    | 改成 | 改为 | 改到 | 换成 | 换一 | 其实 | 不对 | 错了 | 不再 | 更正 | 取消 | 推迟 | 算了
"""
_STANDING = r"""
    \bi(?:['’]m|\ am|['’]ve|\ have)?\ (?:\w+ly\ |much\ )?(?:do\ not\ |don['’]t\ )?
        (?: prefer | dislike | (?:like|love)(?!\ (?:to\ know|it|that|this)) | hate | despise | only
          | no\ interest | enjoy | avoid | refuse | value | prioriti[sz]e | favou?r | follow
          | insist | believe\ in | must | cannot | can['’]t\ (?:stand|eat|have|use) | will\ not
          | afraid | never | always )\b
    | \b(?: whenever | from\ now\ on | allerg\w+ | aversion | intoleran\w+ | phobia | fear\ of
          | preference | vegan | vegetarian | not\ a\ fan )\b
    | (?:^|[.!?]\ |please\ )(?:always|never)\b
    | 我[^，。]{0,3}(?:喜欢|讨厌|偏好|过敏|从不|不吃|不能) | 以后 | 今后 | 务必
"""
_EVENT = r"""
    \b(?: yesterday | tomorrow | tonight | ago | recently | just
        | (?:last|next|this)\ (?:week|weekend|month|year|night|spring|summer|winter|\w{3,6}day) )\b
    | 昨天 | 明天 | 前天 | 后天 | 最近 | [上下]个?(?:周|星期|月) | [去明]年
"""
_PATTERNS = {
    cue: re.compile(pattern, re.IGNORECASE | re.VERBOSE)
    for cue, pattern in {
        Cue.REVISES: _REVISES,
        Cue.STANDING: _STANDING,
        Cue.EVENT: _EVENT,
        Cue.SPECIFIC: r"""\d | (?-i:[a-z]\ [A-Z][a-z]) | ["“《]""",
        Cue.FIRST_PERSON: r"\b(?:i|my|we|our)\b | 我",
        Cue.STATES: r"[^?？]\Z",
    }.items()
}
_OWN_WORDS_ONLY = Cue.REVISES | Cue.STANDING


def cues(text: str, *, own_words: bool) -> int:
    """`own_words` is for what the person typed, as against a reply, a file or a tool's result."""
    return sum(
        cue
        for cue, pattern in _PATTERNS.items()
        if (own_words or cue not in _OWN_WORDS_ONLY) and pattern.search(text)
    )
