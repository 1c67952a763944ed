"""The sentences that a message's author wrote, as against code, logs and quoted text."""

import re
from collections.abc import Iterator

from compaction.words import sentences

_CODE = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_NOT_PROSE = re.compile(r"(?m)^(?:>|\t| {4}|\||#|//|\$ ).*")
#: Of a longer message only the two ends are the author's own words; the middle is a paste.
_LONGEST = 6_000
_END = 1_000


def blanked(text: str) -> str:
    """The text with its code and quotations turned to line ends, so that offsets still hold."""
    for pattern in (_CODE, _NOT_PROSE):
        text = pattern.sub(lambda found: "\n" * len(found[0]), text)
    return text


def spans(text: str) -> Iterator[tuple[int, int]]:
    prose = blanked(text)
    if len(prose) - prose.count("\n") <= _LONGEST:
        yield from _spans(prose, 0, len(prose))
    else:
        yield from _spans(prose, 0, _END)[:-1]
        yield from _spans(prose, len(prose) - _END, len(prose))[1:]


def said(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]


def _spans(prose: str, start: int, end: int) -> list[tuple[int, int]]:
    lines = re.compile(r"[^\n]+").finditer(prose, start, end)
    return [(line.start() + a, line.start() + b) for line in lines for a, b in sentences(line[0])]
