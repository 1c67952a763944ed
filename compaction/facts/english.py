"""How people state facts in English. The first cue that matches a sentence wins."""

from compaction.facts import instructions
from compaction.facts.cue import Cue
from compaction.facts.instructions import START

_OFTEN = r"(?:(?:\w+ly|always|much|also|just|do|still|often|very|quite|kind of|tend to|try to) )"
_I = rf"\b(?:I|we) {_OFTEN}{{0,3}}"
_I_AM = (
    rf"\b(?:I'?m|I am|we're|we are|I've (?:always )?been|I have (?:always )?been) {_OFTEN}{{0,2}}"
)
_I_HAVE = rf"(?:{_I}(?:have|get)|\bI've(?: got)?) (?:an? )?"
_DO_NOT = rf"{_I}(?:don'?t|do not) {_OFTEN}?"
_CANNOT = rf"{_I}(?:can'?t|cannot|can not) {_OFTEN}?"
_FEW_WORDS = r"(?:[\w'-]+,? ){0,3}?"
_DIETS = (
    r"vegan|vegetarian|pesc[ae]tarian|teetotal\w*|co?eliac|kosher|halal|keto|paleo|plant-based"
    r"|(?:gluten|dairy|sugar|nut)[- ]free"
)
_CONDITIONS = (
    r"allerg(?:y|ies)|intolerance|sensitivity|sensitive \w+|condition|disease|disorder|syndrome"
    r"|injury|disability|impairment|phobia|\w+phobia|fear of|asthma|diabetes|arthritis|eczema|adhd"
    r"|dyslexia|epilepsy|migraines|vertigo|insomnia|blood pressure|cholesterol|\w+ sickness"
    r"|(?:sea|car|motion )sick|(?:bad|weak) (?:back|knees?|hip|shoulder)|limited mobility|\w+ pain"
)
_HABITS = (
    r"eat|drink|wear|use|buy|watch|read|listen to|play|drive|fly|travel|shop|smoke|cook|consume"
    r"|purchase|support|own|consider|stay|work|take|do|date|ride|book|touch|accept|participate"
)
_NAME = r"(?P<value>(?-i:[A-Z][\w.'-]*(?: [A-Z][\w'-]*){0,3}))"

CUES = (
    *instructions.CUES,
    Cue("profile", "name", rf"\b(?:my name(?: is|'s)|call me|I go by) {_NAME}", single=True),
    Cue("constraint", "allergy", r"(?:\bam|'m|\bim|\bis|'s|\bare|'re) (?:\w+ )?allergic to "),
    Cue("constraint", "allergy", rf"{_I_HAVE}{_FEW_WORDS}(?:allergy|intolerance) to "),
    Cue("constraint", "allergy", rf"{_I_HAVE}(?:severe |mild |bad )?(?P<value>[\w -]+?) allergy"),
    Cue("constraint", "allergy", r"\bmy \w+ has an? (?:severe )?(?P<value>[\w -]+?) allergy"),
    Cue(
        "constraint",
        "diet",
        rf"(?:{_I_AM}|\bas |\bbeing |{_I}(?:eat|keep|went) )(?:an? )?(?:strict "
        rf"|now )?(?P<value>{_DIETS})\b",
    ),
    Cue(
        "constraint",
        "diet",
        rf"(?:{_I}(?:follow|keep|eat|stick to|adhere to|maintain)|{_I_AM}(?:on|following)) "
        r"(?:an? )?(?P<value>[\w ,-]{2,50}? (?:diet|lifestyle))",
    ),
    Cue("constraint", "health", rf"{_I_HAVE}(?={_FEW_WORDS}(?<!race )(?:{_CONDITIONS})\b)"),
    Cue("constraint", "health", rf"{_I}(?:suffer from|(?:was|have been) diagnosed with) "),
    Cue(
        "constraint",
        "health",
        rf"{_I_AM}(?=\w+[ -]intolerant|(?:\w+ \w+ )?pregnant|diabetic|asthmatic|deaf|dyslexic"
        r"|autistic|colou?r.?blind|hard of hearing|\w+phobic|prone to|sensitive to|recovering from)"
        rf"|{_I}use (?=a (?:wheelchair|screen reader|cane|hearing aid))",
    ),
    Cue("profile", "note", r"\b(?:as|I'm|I am) (?:someone|a person) (?:with|who) ", whole=True),
    Cue(
        "constraint", "health", r"\bmy \w+ (?:told|wants|advised) me to (?=avoid|stay|cut|stop|not)"
    ),
    Cue(
        "constraint",
        "health",
        r"\bmy (?:wife|husband|partner|son|daughter|child|mum|mom|dad|\w+ther) (?:is"
        r"|has) (?:an? )?"
        rf"(?:diabetic|pregnant|\w+ intolerant|{_DIETS}|{_CONDITIONS})\b",
        whole=True,
    ),
    Cue(
        "constraint",
        "constraint",
        r"\b(?:I|we|my \w+) (?:can'?t|cannot) (?:(?:manage|climb) (?:\w+ )?(?:stairs|steps|hills)"
        r"|(?:walk|stand) (?:far|for|very|long))\b",
        whole=True,
    ),
    Cue("constraint", "unwilling to", rf"{_I_AM}(?:not willing|unwilling|not prepared) to "),
    Cue(
        "constraint",
        "deadline",
        r"\b(?:I|we) (?:have to|must|need to) (?:finish|submit|deliver|ship|launch|be done)"
        r"(?: \w+){0,3}? (?:by|before) ",
    ),
    Cue("constraint", "afraid of", rf"{_I_AM}(?:afraid|scared|terrified|frightened) of "),
    Cue(
        "constraint",
        "cannot",
        rf"{_CANNOT}(?=(?:eat|drink|consume|tolerate|digest|afford|drive|swim|wear|lift|cook)\b)",
    ),
    Cue(
        "preference",
        "dislikes",
        rf"{_I}(?:dislike|hate(?! to )|detest|despise|loathe|abhor|object to|oppose) "
        rf"|{_CANNOT}(?:stand|bear|abide|stomach) "
        rf"|{_DO_NOT}(?:like|enjoy|care for|believe in|trust) "
        rf"|{_I_AM}(?:(?:not|never) (?:\w+ly )?(?:(?:much of )?an? (?:\w+ )?fan of|into|keen on"
        r"|fond of|big on|comfortable)|no fan of|averse to|opposed to|against|put off by|sick of) "
        r"|\bI(?:'ve| have) never (?:\w+ly )?(?:liked|enjoyed|cared for|been (?:into"
        r"|\w+ (?:of|on)|a fan of)) "
        rf"|{_I_HAVE}{_FEW_WORDS}(?:(?:aversion|dislike|distaste|objection|disdain|hatred)"
        r" (?:to|for|of|towards?)|bias against|no (?:interest in|patience for|desire to)) ",
    ),
    Cue(
        "preference",
        "avoids",
        rf"{_I}(?:avoid|boycott|refuse(?: to)?|steer clear of|stay away from|abstain from) "
        rf"|(?:{_DO_NOT}|{_I}(?:never|won'?t|will not|will never|would never) )(?=(?:{_HABITS}) "
        r"(?!it\b|that\b|this\b))",
    ),
    Cue(
        "preference", "prefers", rf"{_I}(?=(?:will )?(?:only|exclusively) (?:ever )?(?:{_HABITS}) )"
    ),
    Cue(
        "preference",
        "prefers",
        rf"{_I}(?:prefer|favou?r|prioriti[sz]e|insist on|swear by|gravitate towards?"
        r"|lean towards?) "
        rf"|{_I_HAVE}{_FEW_WORDS}(?:preference|soft spot|passion|affinity) for "
        rf"|\bmy (?:\w+ )?preference is (?:for )?|{_I_AM}partial to "
        rf"|{_I}(?=(?:learn|work|focus|study|think) (?:best|better) )",
    ),
    Cue("preference", "", r"\bmy (?P<subject>favou?rite [\w -]{2,30}?) (?:is|are) ", single=True),
    Cue(
        "preference",
        "preference",
        r"\b(?:important|matters?(?: a lot| most)?|essential) to me\b|\bdeal-?breaker"
        r"|\b(?:not|n't) (?:really )?(?:my (?:thing|cup of tea|style|scene))|\bnon-negotiable"
        r"|\b(?:makes?|gives?) me (?:feel )?(?:anxious|sick|nauseous|ill|uncomfortable|dizzy"
        r"|(?:a )?(?:headache|migraine|rash)|hives)|\b(?:not|n't) agree with me\b"
        r"|\b(?:annoys?|bores?|irritates?|terrif(?:y|ies)) me\b|\bdrives? me (?:crazy|nuts|mad)"
        rf"|{_I}find (?!it\b|out\b|a |an |the |my )[\w ,'-]+ (?:boring|ineffective|annoying|tedious"
        r"|distracting|stressful|overwhelming|unappealing|dull|uncomfortable|unhelpful)",
        whole=True,
    ),
    Cue("constraint", "budget", r"\b(?:a|my|our) (?:\w+ )?budget of (?=\D{0,12}\d)", single=True),
    Cue("constraint", "budget", rf"(?:{_CANNOT}|{_DO_NOT}want to )(?:spend|pay) (?=more|over)"),
    Cue(
        "constraint",
        "budget",
        r"^\W*budget(?:: ?| is )(?=\D{0,12}\d)|\b(?:I|we) can (?:only )?(?:spend"
        r"|afford) (?=\D{0,15}\d)",
        single=True,
    ),
    Cue(
        "constraint",
        "need",
        r"\b(?:I|we) (?:have|live|work|am|are) [^?]{3,80}, so (?:I|we) (?:need|can'?t|cannot"
        r"|must|only)"
        r" (?!to (?:find|book|know|get|go)|help)",
        whole=True,
    ),
    Cue(
        "goal",
        "goal",
        r"\bI (?:want|hope|plan|intend) to (?=.{5,60} (?:by|within|before) (?:next|the end"
        r"|\w+ (?:months|years)))",
    ),
    Cue(
        "goal",
        "goal",
        r"\b(?:my|our|the) (?:\w+ )?(?:goal|aim|objective|plan|target) (?:here )?is (?:to )?",
    ),
    Cue(
        "goal",
        "goal",
        rf"{_I_AM}(?=(?:training|saving(?: up)?|studying|preparing) for |aiming to"
        r"|trying to (?:lose|quit|cut down))",
    ),
    Cue(
        "decision",
        "decision",
        r"\b(?:I|we)(?:'ve| have)? (?:finally )?(?:decided (?:to|on|that)|settled on|opted for"
        r"|agreed (?:on|that)|chosen) |\blet'?s (?:go with|stick with|settle on|use) (?!an?\b|some)"
        r"|\bwe(?:'ll| will|'re| are) (?:go with|going with|use|using|sticking with) ",
    ),
    Cue("task", "to do", r"\b(?:remind me (?:later )?to|don'?t let me forget(?: to)?|to-?do:) "),
    Cue(
        "profile",
        "home",
        rf"(?:{_I}(?:now )?(?:live in|moved to)|{_I_AM}based in) {_NAME}",
        single=True,
    ),
    Cue(
        "identifier",
        "stack",
        r"\b(?:we're|we are|I'm|I am) (?:on|running) (?=(?-i:[A-Z])\w+ \d+\.\d)",
    ),
    Cue("profile", "name", rf"^(?:hi|hello|hey)?\W*I'm {_NAME}(?:, an? | and I)", single=True),
    Cue("profile", "age", rf"{_I_AM}(?P<value>\d\d(?: years old|(?=,| and |\.?$)))", single=True),
    Cue(
        "profile",
        "work",
        rf"{_I}(?:now )?work (?:(?:[\w-]+ ){{0,2}}as (?:an? )?|(?:at|for) (?=(?-i:[A-Z])|an? ))",
    ),
    Cue(
        "profile",
        "work",
        rf"{_I_AM}an? (?P<value>{_FEW_WORDS}(?:\w+(?:ist|ician)|teacher|nurse|doctor|developer"
        r"|engineer|designer|student|lawyer|manager|writer|researcher|accountant|chef|architect"
        r"|analyst|beginner|programmer|consultant|professor|founder|freelancer))\b",
    ),
    Cue(
        "profile",
        "family",
        rf"{_I_HAVE}(?=(?:(?:\d|two|three|four|young|small|teenage|\S+-old) ){{0,2}}"
        r"(?:kids|children|son|daughter|toddler|baby|dog|cat|puppy|twins)s?\b)",
    ),
    Cue(
        "profile",
        "note",
        rf"{START}(?:remember(?: that|:|(?= I\b| we\b| my\b))|(?:keep|bear) in mind(?: that)?"
        r"|for future reference,?"
        r"|for the record,?) (?!when|[^,]*\?$)",
    ),
    Cue(
        "constraint",
        "requirement",
        r"^(?:the|our|my|all|every|everything|no) [\w -]{0,30}?\b(?:must(?! be (?:\w+ing|in "
        r"|at |on )| have been)"
        r"|(?:has|have|needs?) to (?:stay|run|work|support|fit|remain)|can(?:'t"
        r"|not) (?:be more|exceed|go over)|should (?:always|never))\b"
        r"|^it (?:must|has to|needs to) (?:work|run|support|stay)\b"
        r"|\bwe(?:'re| are)? (?:must(?: not)?|can only|not allowed to|can'?t use|cannot use) ",
        whole=True,
    ),
    Cue(
        "preference", "prefers", rf"\b(?:I|we)(?:'d| would) {_OFTEN}?(?:prefer|rather) ", weak=True
    ),
    Cue("preference", "prefers", r"\bI (?:want|need) (?=all |everything |only )", weak=True),
    Cue("preference", "dislikes", rf"{_I_AM}not interested in |{_DO_NOT}want ", weak=True),
    Cue(
        "preference",
        "likes",
        rf"{_I}(?:love|like|enjoy|adore|value|care about|believe in) |{_I_AM}(?:an? (?:\w+ )?"
        r"(?:fan of|advocate (?:for|of)|believer in)|into|passionate about|fond of|committed to) ",
        weak=True,
    ),
    Cue(
        "preference",
        "habit",
        r"\bI (?=(?:always|never|usually|only|rarely|generally) (?!said|\w+ed\b|knew|thought))",
        weak=True,
    ),
    Cue(
        "preference",
        "preference",
        rf"{_I_AM}(?:not )?(?:(?:much |more )?(?:of )?an? [\w -]{{2,20}} (?:person|learner"
        r"|eater|lover)"
        r"|(?:more|most|less) (?:comfortable|at home|familiar)|\w+ (?:about|with) (?:what|how) I)"
        rf"|{_I}(?:find (?:it|them) \w+|struggle (?:to|with)|gave up|quit|cut out|stay off"
        r"|can'?t handle)\b"
        r"|\b(?:is|are)(?:n't| not)? (?:just )?(?:an? [\w -]+ |too \w+ |off.limits )?for me\b"
        r"|\bmy \w+ can'?t (?:take|handle|cope)|\b(?:makes|gives|leaves) me (?!an? |some |the )"
        r"|\b(?:drains?|exhausts?|stress(?:es)?|scares?|bothers?|puts?|freaks?|grosse?s?) me\b"
        r"|\bI .* and (?:hate|dislike|avoid|prefer|refuse)\b",
        weak=True,
        whole=True,
    ),
    Cue(
        "goal",
        "goal",
        rf"{_I_AM}(?=(?:building|writing|developing|learning|planning|renovating|organi[sz]ing"
        r"|launching|working on) (?:an?|my|our|(?-i:[A-Z]\w+))\b)",
    ),
)

#: "The budget is 400", "my order number is A-17", "move the deadline to 5 May".
_NAMED = r"(?:my|our|the) (?P<subject>(?:[\w'-]+ ){0,3}?[\w'-]+)"
SLOT = Cue(
    "",
    "",
    rf"(?:{START}|\b(?:that|now|actually) ){_NAMED}(?: for (?:\w+ ){{1,2}}?\w+)?"
    r"(?: is| are| will be| runs on|:) (?:now )?",
)
SLOT_CHANGE = Cue(
    "",
    "",
    r"\b(?:change|move|set|update|raise|lower|increase|reduce|bump|push|cut|switch|make)d? "
    rf"{_NAMED} (?:(?:up |down |back )?(?:from .{{1,30}}? )?to |(?=[$€£]?\d))"
    rf"|\b{_NAMED.replace('subject', 'moved')} (?:has |was |got )?(?:been )?"
    r"(?:changed|moved|gone up|went up|dropped|increased|pushed(?: back)?) to ",
)
