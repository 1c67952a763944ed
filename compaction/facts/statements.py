"""What one sentence states, going by its wording."""

import re
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from compaction.facts import chinese, cues, english
from compaction.facts.cue import Cue
from compaction.facts.ledger import Claim
from compaction.facts.values import clause, figures
from compaction.memory import Fact
from compaction.words import terms

_HAN = re.compile(r"[\u4e00-\u9fff]")
_FIRST_PERSON = re.compile(r"\b(?:I|me|my)\b", re.IGNORECASE)
_ASKS = re.compile(r"[?？]\W*$|[吗呢]\W*$")
_REQUESTS = re.compile(
    r"\b(?:(?:give|get|find|show|tell|help) me|I(?:'d| would)? (?:need|want|wish|like to|love to)"
    r"|please|I just|you)\b",
    re.IGNORECASE,
)
_LIMITS = re.compile(r"(?:budget|deadline|limit|due date|cap|maximum|预算|截止..|期限|上限)$")
_LABELS = re.compile(
    r"(?:name|number|id|code|e-?mail|address|url|port|version|branch|repo\w*|path|host\w*|database"
    r"|wedding|launch|exam|server|domain|reference|time ?zone|birthday|size|stack|venue"
    r"|destination|project"
    r"|邮箱|电话|号码?|端口|版本|地址|数据库|名称?)$"
)
_NOT_A_SLOT = re.compile(
    r"\b(?:problem|issue|thing|question|error|answer|result|output|point|reason|one|time|date|day"
    r"|password|passcode|pin|secret|token|key|I|you|we|it|that|which)$",
    re.IGNORECASE,
)
_EXACT = re.compile(r"""\d|\w[@/_.]\w|^(?:called |named |[`"“A-Z])""")
_CHOICES = frozenset(terms("first second third last former latter option version one better am pm"))
_LONGEST_VALUE = 80


@dataclass(frozen=True, slots=True)
class Statement:
    claim: Claim
    single: bool = False
    #: "likely" has a weak cue; "possible" has none, and only its meaning can make it a fact.
    certainty: Literal["sure", "likely", "possible"] = "sure"


def statement(sentence: str) -> Statement | None:
    # One character for one, so that a match's offsets hold in the sentence.
    plain = sentence.replace("’", "'")
    if cues.HEDGE.match(plain):
        return None
    languages = (chinese, english) if _HAN.search(plain) else (english,)
    weak = None
    for language in languages:
        for cue in language.CUES:
            if (found := cue.pattern.search(plain)) and (stated := _cued(cue, found, sentence)):
                if not cue.weak:
                    return stated
                weak = weak or stated
        if slot := _slot(language.SLOT, sentence):
            return slot
    if weak or len(languages) > 1 or not _FIRST_PERSON.search(plain):
        return weak
    passing = any(pattern.search(plain) for pattern in (_ASKS, _REQUESTS, cues.ONE_OFF))
    if not passing and not _timed(plain) and terms(plain):
        return Statement(Claim("preference", "preference", sentence, sentence), False, "possible")
    return None


def changed_slot(sentence: str) -> Claim | None:
    """The subject and new value in "move the deadline to 5 May"."""
    for cue in (english.SLOT_CHANGE, chinese.SLOT_CHANGE):
        if (found := cue.pattern.search(sentence)) and (value := clause(sentence[found.end() :])):
            subject = _subject(found).lower()
            return Claim(_slot_kind(subject), subject, value, sentence)
    return None


def typed(text: str) -> Fact:
    """A fact in a person's own words, which are kept whole."""
    text = text.strip()
    stated = statement(text)
    if stated and stated.certainty != "possible":
        kind, subject = stated.claim.kind, stated.claim.subject
    else:
        kind, subject = "profile", "备注" if _HAN.search(text) else "note"
    return Fact(uuid4().hex[:16], kind, subject, text, author="person")


def _cued(cue: Cue, found: re.Match[str], sentence: str) -> Statement | None:
    if cues.UNASSERTED.search(found.string[: found.start()]):
        return None
    if _HAN.search(found[0]) and _ASKS.search(clause(sentence[found.start() :]) + sentence[-1:]):
        return None
    if cue.whole:
        value = sentence
    elif found.groupdict().get("value"):
        value = sentence[slice(*found.span("value"))].rstrip(".")
    else:
        value = clause(sentence[found.end() :])
    if not cue.whole and _points(value):
        return None
    if cue.kind == "preference" and cues.ONE_OFF.search(sentence):
        return None
    claim = Claim(cue.kind, _subject(found) or cue.subject, value, sentence)
    weak = cue.weak or (cue.kind == "preference" and _picks(value))
    return Statement(claim, cue.single, "likely" if weak else "sure")


def _picks(value: str) -> bool:
    """Whether it may be a choice among what was just offered: a time, a date, "a small car"."""
    return _timed(value) or bool(re.fullmatch(r"(?:an?|something)(?: \S+){1,2}", value))


def _timed(text: str) -> bool:
    return any(figure.sort in ("date", "time") for figure in figures(text))


def _points(value: str) -> bool:
    """Later on, "that one" says nothing, but "the smell of fried fish" does."""
    telling = {term for term in terms(value) if term not in _CHOICES and not term.isdigit()}
    if re.match(r"(?:to \w+ )?the\b", value):
        return len(telling) < 2
    return bool(cues.POINTING.match(value)) or not (telling or re.match(r"\W?\d[\d,.]*$", value))


def _slot(cue: Cue, sentence: str) -> Statement | None:
    found = cue.pattern.search(sentence)
    if not found or cues.UNASSERTED.search(sentence[: found.start()]):
        return None
    subject, rest = _subject(found).lower(), sentence[found.end() :]
    value, kind = clause(rest), _slot_kind(subject)
    if not 0 < len(value) <= _LONGEST_VALUE or _NOT_A_SLOT.search(subject):
        return None
    if rest[len(value) :].startswith(("?", "？")) or re.match(
        r"not\b|[a-z]+ing\b|多少|什么", value
    ):
        return None
    owned = re.search(r"\b(?:my|our) ", found[0], re.IGNORECASE)
    exact = _EXACT.search(value) or (kind and (figures(value) or _HAN.search(value)))
    if exact and (kind or owned):
        return Statement(Claim(kind or "profile", subject, value, sentence), single=True)
    return None


def _slot_kind(subject: str) -> str:
    if _LIMITS.search(subject):
        return "constraint"
    return "identifier" if _LABELS.search(subject) else ""


def _subject(found: re.Match[str]) -> str:
    groups = found.groupdict()
    return groups.get("subject") or groups.get("moved") or ""
