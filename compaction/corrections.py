"""Whether a person's message corrects the assistant, in English or Chinese."""

import re

_CORRECTION = re.compile(
    r"^\W*(?:(?:no|nope)(?:[,.!]+ ?| )(?:no\b|that|it'?s|it is|it should|not\b(?! (?:now|at|right"
    r"|today|yet|really|for))|I (?:said|meant|asked|told|want(?:ed)?)\b|you\b|the\b|use\b)"
    r"(?!(?:'?s| is| will be|'ll be| would be)? (?:all|it|fine|ok|okay|great|good|everything|enough"
    r"|perfect|have been|'ve been)\b)|wrong\b|incorrect\b|not (?:quite|that|what)\b)"
    r"|\b(?:that|this|it)(?:'?s| is| was) (?:still |just |all |completely )?(?:wrong|incorrect"
    r"|not (?:right|correct|true|what I))"
    r"|\byou(?:'re| are| were) (?:still )?(?:wrong|mistaken|not listening|repeating)"
    r"|\byou (?:just |still )?(?:forgot|misunderstood|misread|ignored|missed|got (?:it|that) wrong"
    r"|made (?:that|it) up|didn'?t (?:answer|listen|follow|read)|keep \w+ing (?:the|my|that))"
    r"|\bI (?:already|just) (?:told you|said)|\b(?:as|like) I (?:already )?(?:said|told you)"
    r"|\bI (?:told you|never said|didn'?t (?:say|ask|mean))|\bI (?:said|meant"
    r"|asked for) .{1,60}\bnot\b"
    r"|\bstill (?:wrong|broken|fail(?:s|ing)|(?:doesn'?t|does not|not) work)"
    r"|(?<!对)不对(?![吗称外劲])|(?:^|[，。你搞弄说记写算理解])错了|不是这(?:样|个意思)"
    r"|我(?:说的|要的|问的|的意思)是"
    r"|我(?:已经|刚才|之前|不是)说[过了]|你(?:又|还是)?(?:忘了|没听|没理解|误会|误解)"
    r"|还是不行|答非所问",
    re.IGNORECASE,
)
#: A correction comes early in a message; further on, these words are likely part of a paste.
_OPENING = 300


def is_correction(text: str) -> bool:
    return bool(_CORRECTION.search(text[:_OPENING].replace("’", "'")))
