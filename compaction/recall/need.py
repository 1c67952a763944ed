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
    \b(?: earlier | previous(?:ly)? | last\ time | as\ before | (?:my|our)\ usual | remind\ me
        | recap | so\ far | originally | summar(?:y|i[sz]e) | (?:go|come|get)\ back\ to
        | (?:you|to)\ (?:remember|recall) | remember\ (?:when|what|the|my|how)
        | (?:our|this|the\ whole)\ (?:\w+\ )?(?:chat|conversation|discussion|session)s?
        | (?:i|we|you)(?:['’]ve|\ have|\ had)?\ (?:said|told|mentioned|discussed|talked|decided
            |agreed|chose|picked|settled|suggested|recommended|gave|showed|shared|wrote)
        | (?:have|had)(?:n['’]t)?\ (?:i|we) | did(?:n['’]t)?\ (?:i|we|you) )\b
    | 之前 | 以前 | 先前 | 刚才 | 上次 | 前面 | 记得 | [说聊提讲]过 | 提到 | 总结 | 回顾
    | 你(?:说|推荐|建议)的
""")
_QUESTION = _pattern(r"""
    [?？] | 什么 | 多少 | 哪 | 谁 | 吗 | 告诉我
    | ^\W*(?:please\ )?(?:wh(?:at|en|ere|ich|o|y)|how|list|name|tell\ me|confirm|repeat)\b
""")
_ASKS_FOR_WORK = _pattern(r"""
    \b(?: how\ (?:do|can|could|should|would|might)\ (?:i|we|you) | ^\W*how\ to | best\ way
        | (?<!time\ )(?<!when\ )should\ (?:i|we) | help\ me | you\ (?:recommend|suggest)
        | (?:can|could|would|will)\ you\ (?!tell|list|remind|confirm|repeat|give\ me\ (?:the|my))
        | what\ are\ some\ (?![^?]*\b(?:has|had|was|were|did)\b) | difference\ between | explain
        | any\ (?:ideas|tips|advice|suggestions) )
    | 怎么[做写用办] | 如何 | 帮我 | 推荐[一几些] | (?:什么|些)(?:建议|推荐) | 解释 | `
""")
_PARTICULAR = _pattern(rf"""
    \b(?:i|me|my|we|our|he|she|his|her|did|was|were|still|again|the|this\ \w+)\b
    | (?-i:\ [A-Z][a-z]) | [{words.UNSPACED}]
""")
#: "How much is it?" and "What about Rome?" are about the last turn, which is sent anyway.
_GOES_ON = _pattern(r"""
    ^\W*(?:and\ )?(?:what|how)\ about\b | 呢\W*$ | ^[^，]{0,4}(?:，那?)?[那这它他她]
    | ^(?:\S++\s++){0,4}(?:it|that|they|their|them)\W++\w*+\W*+$
""")


def need(text: str, policy: Policy) -> Need:
    text = ends(text)
    prose = _CODE.sub(" ", text)
    terms = set(words.terms(prose))
    short = len(terms) <= policy.recall_question_terms
    sentences = [prose[start:end] for start, end in words.sentences(prose)]
    questions = [sentence for sentence in sentences if _QUESTION.search(sentence)]
    # A long message brings its own context, unless the reference is in what it asks.
    if any(map(_REFERS_BACK.search, sentences if short else questions)):
        return Need.FULL
    if (terms if prose == text else set(words.terms(text))) <= _SMALL_TALK:
        return Need.NONE
    if short and prose == text and not _ASKS_FOR_WORK.search(prose):
        asked = " ".join(filter(_looks_up, questions))
        if asked and 3 * len(words.terms(asked)) >= len(terms):
            return Need.FULL
    return Need.LIGHT


def _looks_up(question: str) -> bool:
    return bool(_PARTICULAR.search(question)) and not _GOES_ON.search(question)
