"""Whether a message needs the past. Recalled text is never cached, so it has to earn its cost."""

import re
from enum import Enum, auto

from compaction import words
from compaction.policy import Policy
from compaction.recall.query import ends


class Need(Enum):
    #: Thanks, "go on" and the like.
    NONE = auto()
    #: A task or a general question: only what plainly bears on it.
    LIGHT = auto()
    #: A question about the person, someone named or the chat itself.
    FULL = auto()


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SMALL_TALK = frozenset(
    words.terms(
        "ok okay yes yeah yep sure thanks thank great good nice cool perfect fine right got please"
        " go continue keep going hi hello hey bye wow sounds makes sense works lot much help see"
        " 好的 好 谢谢 继续 是的 明白 你好 再见 可以 嗯"
    )
)
_REFERS_BACK = _pattern(r"""
    \b(?: earlier | previously | last\ time | remind\ me | recap | so\ far | originally
        | (?:you|to)\ (?:remember|recall) | remember\ (?:when|what|the|my|how)
        | (?:go|come|get)\ back\ to
        | (?:our|this|the\ whole)\ (?:\w+\ )?(?:chats?|conversations?|discussions?|sessions?)
        | (?:i|we|you)(?:['’]ve|\ have|\ had)?\ (?:said|told|mentioned|discussed|talked|decided
            |agreed|chose|picked|settled|suggested|recommended|gave|showed|shared|wrote)
        | (?:have|had)(?:n['’]t)?\ (?:i|we) | did(?:n['’]t)?\ (?:i|we|you) | summar(?:y|i[sz]e) )\b
    | 之前 | 以前 | 先前 | 刚才 | 上次 | 前面 | 记得 | [说聊提讲]过 | 提到 | 总结 | 回顾
""")
_QUESTION = _pattern(r"""
    [?？] | ^\W*(?:wh(?:at|en|ere|ich|o|y)|how|list|name|tell\ me)\b | 什么 | 多少 | 哪 | 谁 | 吗
""")
_ASKS_FOR_WORK = _pattern(r"""
    \b(?: how\ (?:do|can|could|should|would|might)\ (?:i|we|you) | should\ (?:i|we)
        | (?:can|could|would|will)\ you\ (?!tell|list|remind|confirm|check) | help\ me | best\ way
        | you\ (?:recommend|suggest) | what\ are\ some\ (?![^?]*\b(?:has|had|was|were|did)\b) |
         any\ (?:ideas|tips|advice|suggestions)
        | ^\W*how\ to | difference\ between | explain )
    | 怎么[做写用办] | 如何 | 帮我 | 推荐 | 建议 | 解释
""")
_PARTICULAR = _pattern(r"""
    \b(?:i|me|my|we|our|he|she|his|her|did|was|were|still|again)\b
    | \b(?:what|when|where|which|who)(?:['’]s|\ is|\ are)\ the\b
    | (?-i:\ [A-Z][a-z]) | [^\x00-\u024f\u2000-\u206f]
""")


def need(text: str, policy: Policy) -> Need:
    prose = _CODE.sub(" ", ends(text))
    terms = set(words.terms(prose))
    short = len(terms) <= policy.recall_question_terms
    if _refers_back(prose, short):
        return Need.FULL
    if set(words.terms(ends(text))) <= _SMALL_TALK:
        return Need.NONE
    asks = short and _QUESTION.search(prose) and not _ASKS_FOR_WORK.search(prose)
    return Need.FULL if asks and _PARTICULAR.search(prose) else Need.LIGHT


def _refers_back(prose: str, short: bool) -> bool:
    """A long message brings its own context, unless the reference is in what it asks."""
    sentences = (prose[start:end] for start, end in words.sentences(prose))
    return any(
        _REFERS_BACK.search(sentence) and (short or _QUESTION.search(sentence))
        for sentence in sentences
    )
