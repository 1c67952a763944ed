"""Words that take the force out of a statement, or turn it against an earlier one."""

import re


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


HEDGE = _any(
    r"(?:\w+,? ){0,2}?(?:maybe|perhaps|possibly|hypothetically|suppose|imagine|pretend|what if"
    r"|let'?s say|I (?:might|may|guess|wonder|used to)|I'?m not sure|I think I (?:might|may))\b",
    r".{0,4}?(?:也许|可能|或许|说不定|假如|假设|不确定|我以前)",
)
#: The words before a cue, when they make it a question, a condition or someone else's speech.
UNASSERTED = _any(
    r"\b(?:if|when|whether|unless|do|did|would|should|will|can|could|shall|might|say|says"
    r"|said|wrote"
    r"|thinks?|translate|rewrite|proofread|sentence|phrase|lyrics|like)[,:]? (?:that )?$",
    r"""\b(?:translate|rewrite|proofread|rephrase|paraphrase)\b.*: ?|[\s:]["“][^"”]*$""",
    r"(?:如果|要是|是否|是不是|[他她]说|翻译).{0,3}$|[“「][^”」]*$",
)
#: "Can you make it 650?" is a request. These only ask.
INQUIRY = _any(
    r"\W*(?:what|why|how|should|shall|is|are|does|do I|would it|if|suppose)\b", r".*(?:吗|呢|会怎)"
)
#: A message that hands over some text to work on. What follows is not about the person.
HANDOVER = _any(
    r"\b(?:translate|rewrite|proofread|rephrase|summari[sz]e|edit|review|reply to|improve|wrote"
    r"|says|sent|here(?:'s| is) (?:the|an?|my|his|her) (?:\w+ )?(?:e-?mail|text|draft|letter|essay"
    r"|article|message|story|transcript|post))\b[^\n]{0,80}:\s*\n",
    r"(?:翻译|润色|总结|改写)[^\n]{0,30}[:：]",
)
ONE_OFF = _any(
    r"\b(?:today|tonight|tomorrow|right now|for now|this (?:time|once|one|morning|evening)"
    r"|at the moment|just kidding)\b",
    r"今天|今晚|明天|这一?次|暂时|开玩笑",
)
#: A value that only points at something, and so says nothing once the talk has moved on.
POINTING = _any(
    r"(?:to \w+ (?:to )?|with )?(?:it|that|this|these|those|them|him|her|you|your|how|what"
    r"|the|one|any of"
    r"|another|anything else|something (?:else|different)|either|both|so|there)\b(?! when)",
    r"[这那它他她你的了]",
)
REFUSAL = _any(r"\W*(?:no|nope|not|wrong|nah)\b(?! problem| worries)", r"\W*(?:不|没有|错)(?!错)")
#: "Make it 650." The new value follows.
CHANGE = _any(
    r"\b(?:make (?:it|that)|(?:change|move|bump|raise|lower|push|update) (?:it|that)"
    r"(?: up| down| back)? to|I meant|(?:actually|sorry|correction|no)[,:]? (?:it'?s|it is"
    r"|it should be)|^correction:|^actually,?(?= \W?\d)) ",
    r"改[成为到]|换成|调到|应该是|说错了[，,]?是",
)
#: "Oslo, not Lisbon", "Postgres instead of MySQL", "from tabs to spaces".
_THING = r"[$€£]?\w[\w.+#-]*(?: (?-i:[A-Z])\w*)*"
SWAPS = (
    _any(
        rf"(?:\b(?:use|book|pick|choose|try|make it) )?(?P<new>{_THING})(?:, not| instead of"
        rf"| rather than) (?P<old>{_THING})"
    ),
    _any(rf"\b(?:switch|mov|chang)\w* from (?P<old>{_THING}) to (?P<new>{_THING})"),
    _any(r"不是(?P<old>\w{1,12})[，,]而?是(?P<new>\w{1,12})"),
)
#: What is withdrawn follows, or stands in the group.
WITHDRAWAL = _any(
    r"\b(?:I|we)(?:'m| am|'re| are)? no longer (?P<a>.+)",
    r"\b(?:I|we|you)(?:'m not| am not|'re not| are not| don'?t| do not) (?P<b>.+?) any ?more\b",
    r"\b(?:forget|ignore|disregard|scrap|drop|never ?mind) (?:what I said about|about|the"
    r"|my) (?P<c>.+)",
    r"\b(?:you can stop|I(?:'ve| have)? (?:given|gave) up on|(?:actually"
    r"|out),? I'?m not) (?P<d>.+)",
    r"我们?(?:已经|现在)?不再(?P<e>.+)|(?:取消|忘掉|不用再)(?P<f>.+)",
)
NEGATIVE_WITHDRAWAL = _any(r"\b(?:don'?t|do not|never) (?:forget|ignore|drop)\b")
TAKE_BACK = _any(
    r"\b(?:scratch that|forget (?:that|I said that)|ignore that|I take (?:that|it) back"
    r"|(?:just|was) (?:kidding|joking))(?=[,.!]|$)",
    r"当我没说|我收回|开玩笑的",
)
