"""Telling what sort of value some words hold, so that one is only replaced by its like."""

import re
from dataclasses import dataclass

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,6}(?<=[yhletr]))?\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_FIGURE = re.compile(
    rf"(?P<date>\d{{4}}-\d\d-\d\d|\b{_MONTH} {_DAY}|\b{_DAY} (?:of )?{_MONTH}|\d\d?月\d\d?[日号]"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\b\d\d?(?:st|nd|rd|th)\b|(?:周"
    r"|星期)[一二三四五六日天])"
    r"|(?P<time>\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b|\d\d?点)"
    r"|(?<![a-z\d.-])[$€£¥]?(?P<number>\d{1,15}(?:,\d{3})*(?:\.\d+)?)(?![\d-])(?P<thousands>k\b)?"
    r" ?(?P<unit>[a-z]+|[%\u4e00-\u9fff])?",
    re.IGNORECASE,
)
_NO_UNIT = re.compile(
    r"dollars?|euros?|pounds?|usd|eur|gbp|bucks|[元块吧了]|instead|please|now|then|and|but|so|for"
    r"|in|total|a|per|or|max|after|not|to|as|because|is",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[;!?。！？；，—]|\.(?:\s|$)|\s-\s|,? (?:because|due to|since|so|but|as I|which|and I"
    r"|and (?:my|the|our) \w+ is)\b"
    r"|, (?:and|as|can|could|what|how|do|is|any|please|not|though|I|it|if|especially)\b"
    r"|,? (?:instead|please|now|from now on)\W*$"
)
#: A new figure that is further than this factor from the old one is about something else.
_SAME_SCALE = 10


@dataclass(frozen=True, slots=True)
class Figure:
    #: "date", "time", or a number's unit, which is empty for money and bare numbers.
    sort: str
    text: str
    size: float = 1

    def is_like(self, other: Figure) -> bool:
        small, large = sorted((self.size, other.size))
        return self.sort == other.sort and large <= small * _SAME_SCALE

    def equals(self, other: Figure) -> bool:
        if self.sort in ("date", "time"):
            return re.findall(r"\d+|$", self.text)[0] == re.findall(r"\d+|$", other.text)[0] and (
                any(map(str.isdigit, self.text)) or self.text.lower() == other.text.lower()
            )
        return self.size == other.size


def figures(text: str) -> list[Figure]:
    return [_figure(found) for found in _FIGURE.finditer(text)]


def clause(text: str) -> str:
    """The text up to the end of its first clause."""
    end = _CLAUSE_END.search(text)
    return text[: end.start() if end else None].strip(" ,:：吧了啊呀哦")


def _figure(found: re.Match[str]) -> Figure:
    if not found["number"]:
        return Figure("date" if found["date"] else "time", found[0])
    unit = found["unit"] or ""
    size = float(found["number"].replace(",", "")) * (1000 if found["thousands"] else 1)
    return Figure("" if _NO_UNIT.fullmatch(unit) else unit.lower().rstrip("s"), found[0], size)
