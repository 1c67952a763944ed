"""Standing instructions in English.

Most are a command together with a sign that it is meant for more than this once.
"""

from compaction.facts.cue import Cue

#: Where a command can begin.
START = r"(?:^\W{0,4}|[,;:—–] ?| - )(?:(?:please|and|also|but|just|so|oh|ok|okay|btw|pls),? ){0,3}"
_REPLIES = r"(?:answers|replies|responses|explanations|messages|suggestions|summaries|examples)"
_LANGUAGES = (
    r"(?:(?:british|american|simplified|traditional|plain) )?(?:english|chinese|mandarin|french"
    r"|german|spanish|italian|portuguese|dutch|japanese|korean|russian|arabic|hindi|polish|turkish)"
)
_VERBS = (
    r"use|include|add|give|show|keep|make|put|cite|list|explain|avoid|mention|provide|start"
    r"|end|tell"
    r"|write|stick|be|format|assume|answer|reply|respond|offer|suggest|recommend|specify|state|ask"
    r"|break|convert|highlight|flag|warn|remind|check|confirm|present|summari[sz]e|skip|leave|omit"
    r"|point|compare|quote|link|round|sort|label|follow|prefer|default|treat|focus|display|ensure"
    r"|annotate|sign|take|go|walk|lead|spell|translate|correct|double-check|bold|number|call|refer"
    r"|note|try|remember"
)
_COMMAND = (
    rf"(?:{START}(?:(?:can|could|would|will) you (?:please )?)?(?:{_VERBS}|don'?t|do not|no need)\b"
    r"|\b(?:you (?:should|must|need to)|I(?:'d| would)? (?:want|like|need|expect|appreciate it if)"
    r"(?! to (?:know|understand|learn))|please)\b)"
)
_OCCASION = (
    r"(?:I|we|you)(?:'re|'m| are| am)? (?:ever )?(?:ask|mention|say|request|bring|talk"
    r"|discuss|share"
    r"|past|send|giv|writ|typ|answer|explain|suggest|recommend|quot|show|list|provid|generat)"
)
_STANDING = (
    r"\b(?:whenever|always\W*$|you write for me|any ?time \w+ \w+|unless I say|a habit"
    r"|(?:every|each) (?:single )?time"
    r"|at all times|by default"
    r"|throughout\W*$|in (?:the )?future(?:,|\W*$)|next time|as a rule|from (?:now|here"
    r"|this point) on"
    rf"|(?:when|if) {_OCCASION}"
    r"|when (?:discuss|explain|giv|answer|suggest|recommend|provid|list|quot|talk|respond)ing"
    rf"|(?:all|every|each|any|future) (?:of )?(?:your |my |future )*(?:\w+ )?(?:{_REPLIES}|answer"
    r"|reply|response|questions)\b|all future|(?:all|every|each|any) \w+ (?:that )?you \w+)"
)
#: A question, or a report that something goes wrong each time.
_INQUIRY = (
    r"\W*(?:what|why|how|which|where|who|should|is|are|does|(?:(?:can"
    r"|could) you )?tell me (?:wh|how))"
    r"|.*\b(?:crashes|fails|freezes|hangs|happens|throws|I get)\b"
)
_PHRASES = (
    rf"{START}(?:always|never|(?:don'?t|do not) ever) (?!mind|an? |the |been|had|heard|thought|knew"
    r"|again|\w+ed\b|\w{2,}ing\b|good|great|nice|here|there|happy|glad|so |up |on |in |fun"
    r"|too |seen"
    r"|give up|forget that|\w+ and \w+\W*$)\w",
    r"^(?!.*\bI(?:'ll| will|'m going)).*\b(?:from (?:now|here|this point) (?:on|forward)|henceforth"
    r"|going forward|moving forward,|for the rest of (?:this|our|the) (?:chat|conversation"
    r"|session))",
    rf"^(?!{_INQUIRY})(?=.*{_STANDING}).*?{_COMMAND}",
    r"\b(?:you(?: should| must| to| need to| have to)|(?:sure|remember) (?:to|you)"
    r"|(?:can|could|would) you(?: please)?) (?:always|never)\b",
    r"\b(?:all|any|every|each) [\w ]{1,30} you \w+(?: me)? (?:should|must|needs? to|ha(?:s"
    r"|ve) to)\b",
    r"^(?:all|every|each) (?:of your |your )?(?:answer|repl|response)\w* (?:should|must|needs? to)",
    rf"{START}remember to (?:{_VERBS})\b",
    rf"{START}(?:keep|make) (?:all )?(?:your |the )?{_REPLIES}\b",
    rf"\b(?:want|like|need|prefer) (?:all (?:your )?|your ){_REPLIES}\b"
    rf"|^your {_REPLIES} (?:should|must)",
    rf"{START}(?:stop|quit) (?:using|adding|saying|apologi[sz]ing|suggesting|asking|including"
    r"|recommending|giving|calling|repeating|putting|starting|ending)",
    rf"{START}(?:don'?t|do not|no(?: more)?|avoid|skip) (?:use |using |add |include |give me )?"
    r"(?:any |the )?(?:emojis?|bullet|jargon|markdown|disclaimers?|preambles?|spoilers|em.dash"
    r"|exclamation|apolog|small talk|caveats)",
    rf"{START}(?:don'?t|do not) (?:suggest|recommend|mention|assume|sugar-?coat) (?!it\b)",
    rf"{START}(?:only (?:ever )?(?:use|suggest|recommend|give|show|cite|answer)|stick (?:to|with)"
    r"(?! that| it| the)|act as|assume (?:that )?I|treat me|address me|refer to me|talk to me"
    r"|use \w+ (?:spelling|english|units))\b",
    rf"{START}be (?:more )?(?:brief|concise|direct|blunt|terse|formal|informal|honest with me)\b",
)
_LEAD = rf"{START}(?:from now on,? )?(?:please |always |only ){{0,3}}"
_CLOSE = r"(?: units| system| only| please| from now on| instead|,){0,5}\W*$"

CUES = (
    Cue(
        "instruction",
        "reply language",
        rf"{_LEAD}(?:answer|reply|respond|speak|talk)(?: to me| only)? in "
        rf"(?P<value>{_LANGUAGES}){_CLOSE}",
        single=True,
    ),
    Cue(
        "instruction",
        "units",
        rf"{_LEAD}(?:use|switch to|stick to) (?:the )?(?P<value>metric|imperial){_CLOSE}",
        single=True,
    ),
    *(Cue("instruction", "instruction", phrase, whole=True) for phrase in _PHRASES),
)
