"""The days that a message names, so that what was said on them can be found."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|(?-i:Mar(?:ch)?|May)|(?:mar(?:ch)?|may)(?= \d)"
    r"|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>\d{4}))?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        r"(?:(?P<year>\d{4})年)?(?P<month>\d{1,2})月(?:(?P<day>\d{1,2})[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}\b{_YEAR}",
        rf"\b{_MONTH}\b(?: {_DAY}\b)?{_YEAR}",
        r"\b(?:in|of|during) (?P<year>\d{4})\b",
    )
]
#: How many days ago each phrase reaches, from and to.
_RELATIVE = {"yesterday|昨天": (1, 1), "前天": (2, 2), "last week|上周|上个?星期": (13, 3)}
_PARTS = ("year", "month", "day")
_MOST_PERIODS = 4
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True, slots=True)
class Period:
    """Days as `date.toordinal` counts them, or parts of a date of which 0 matches any."""

    year: int = 0
    month: int = 0
    day: int = 0
    between: tuple[int, int] = (0, date.max.toordinal())

    def holds(self, ordinals: NDArray[np.int32]) -> NDArray[np.bool_]:
        earliest = ordinals.min()
        each = np.arange(earliest, ordinals.max() + 1)
        days = (each - _EPOCH).astype("datetime64[D]")
        months = days.astype("datetime64[M]")
        years, month = np.divmod(months.astype(int), 12)
        parts = (years + 1970, month + 1, (days - months).astype(int) + 1)
        found: NDArray[np.bool_] = (self.between[0] <= each) & (each <= self.between[1])
        for wanted, part in zip((self.year, self.month, self.day), parts, strict=True):
            if wanted:
                found &= part == wanted
        return np.asarray(found[ordinals - earliest])


def periods(text: str, today: date | None) -> list[Period]:
    """A day comes with its month, since people often tell of a thing some days later."""
    found = []
    for form in _FORMS:
        for match in form.finditer(text):
            year, month, day = (_number(match.groupdict().get(name)) for name in _PARTS)
            found += [Period(year, month, day), Period(year, month)]
        text = form.sub(" ", text)
    for phrase, reach in _RELATIVE.items():
        if today and re.search(phrase, text, re.IGNORECASE):
            first, last = (today.toordinal() - days for days in reach)
            found.append(Period(between=(first, last)))
    return list(dict.fromkeys(found))[:_MOST_PERIODS]


def _number(value: str | None) -> int:
    if not value:
        return 0
    return int(value) if value.isdigit() else _MONTHS.split().index(value[:3].casefold()) + 1
