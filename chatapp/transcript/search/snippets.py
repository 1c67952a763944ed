"""The stretch of a text that best shows why it was found."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chatapp.transcript.search import terms

_LENGTH = 220
_LEAD = 50
_TOKEN = re.compile(f"{terms.WORD.pattern}|({terms.RUN.pattern})")
_MARKUP = re.compile(r"\*\*|`+|^#{1,6} ", re.MULTILINE)


class _Mark(NamedTuple):
    start: int
    end: int
    wanted: terms.Wanted


@dataclass(frozen=True)
class Snippet:
    #: Plain text, each run with whether it matched.
    runs: list[tuple[str, bool]]

    @property
    def words(self) -> str:
        """The longest match, as it is written."""
        return max((text for text, matched in self.runs if matched), key=len, default="")


class Highlighter:
    """One serves one query, and remembers which words meet it."""

    def __init__(self, wanted: Sequence[terms.Wanted]) -> None:
        self._wanted = wanted
        self._met: dict[str, list[terms.Wanted]] = {}

    def snippet(self, text: str, *, is_markdown: bool = False) -> Snippet:
        text = " ".join((_MARKUP.sub("", text) if is_markdown else text).split())
        start = max(0, min(self._best_start(text) - _LEAD, len(text) - _LENGTH))
        if start:
            start = max(start, text.find(" ", start, start + _LEAD // 2) + 1)
        end = start + _LENGTH
        if end < len(text):
            end = max(text.rfind(" ", end - _LEAD // 2, end), 0) or end
        return self._marked("…" * bool(start) + text[start:end] + "…" * (end < len(text)))

    def _best_start(self, text: str) -> int:
        """Where the most different words of the query first stand together."""
        near: deque[_Mark] = deque()
        best, most = 0, 0
        for mark in self._marks(text):
            near.append(mark)
            while mark.start - near[0].start > _LENGTH - 2 * _LEAD:
                near.popleft()
            if (different := len({one.wanted for one in near})) > most:
                best, most = near[0].start, different
            if most == len(self._wanted):
                break
        return best

    def _marked(self, text: str) -> Snippet:
        spans: list[list[int]] = []
        for start, end, _ in self._marks(text):
            if spans and not text[spans[-1][1] : start].strip():
                spans[-1][1] = max(end, spans[-1][1])
            else:
                spans.append([start, end])
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        runs = [(text[edges[at] : edges[at + 1]], bool(at % 2)) for at in range(len(edges) - 1)]
        return Snippet([run for run in runs if run[0]])

    def _marks(self, text: str) -> Iterator[_Mark]:
        for token in _TOKEN.finditer(text):
            if token[1]:
                yield from (
                    _Mark(at, at + len(one.start), one)
                    for at in range(*token.span())
                    for one in self._wanted
                    if one.start and text.startswith(one.start, at)
                )
            else:
                yield from (_Mark(*token.span(), one) for one in self._meeting(token[0]))

    def _meeting(self, word: str) -> list[terms.Wanted]:
        if word not in self._met:
            found = terms.of(word)
            self._met[word] = [one for one in self._wanted if one.met_by(found)]
        return self._met[word]
