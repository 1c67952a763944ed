"""A reply that is still being written, as small changes to the page.

Only the open block is ever parsed, and most feeds do not parse at all: words, and the lines of a
code block, are appended to the block's tail as text. Code gets its colours when the reply ends.
"""

import re
from dataclasses import dataclass
from html import escape

from markdown_it.token import Token

from .cuts import last_cut
from .limits import FRAME_SECONDS, Budget, TooComplex
from .markup import plain, to_html
from .parser import parse

MAX_OPEN_CHARS = 4_000  # A longer open block is not redrawn; it grows as text until it ends.
MAX_OVERRUNS = 3  # After so many frames past a limit, the rest of the reply is text.
# A block is redrawn once it has grown by this share, which makes the total cost linear.
REDRAW_GROWTH = 1 / 50

_MARKUP = re.compile(r"[\n*_`~\]$|\\>&]|://|[)]")
_WORD = re.compile(r"[^\W\d]")
_NEXT_BLOCK = re.compile(r"\n\n(?=\S)")
_OVERLAP = 200  # How far back the end of a block can begin when it arrives in pieces.


@dataclass(frozen=True)
class Frame:
    """Append `finished`, replace the open block with `open`, append `extend` to `[data-tail]`."""

    finished: str = ""
    open: str | None = None  # None leaves the open block as it is.
    extend: str = ""


class Stream:
    def __init__(self) -> None:
        self._start = 0  # Where the open block begins in the text.
        self._drawn = 0  # How much of the text has been parsed.
        self._shown = 0  # How much of it is on the page.
        self._stale = True  # Whether markup has arrived since the last drawing.
        self._has_tail = False
        self._table_head = ""
        self._closing_fence: re.Pattern[str] | None = None
        self._overruns = 0

    def feed(self, text: str) -> Frame:
        """The changes since the last call. `text` is the whole reply so far, and only grows."""
        if len(text) <= self._shown:
            return Frame()
        frame = self._advance(text)
        self._shown = len(text)
        return frame

    def _advance(self, text: str) -> Frame:
        new = text[self._shown :]
        if self._overruns >= MAX_OVERRUNS:
            return Frame(extend=escape(new))
        if self._closing_fence or self._drawn - self._start > MAX_OPEN_CHARS:
            ending = self._closing_fence or _NEXT_BLOCK
            if end := ending.search(text, max(self._drawn - 1, self._shown - _OVERLAP)):
                return self._draw(text, block_end=end.end())
        elif self._needs_drawing(text, new):
            return self._draw(text)
        return Frame(extend=escape(new) if self._has_tail else "")

    def _needs_drawing(self, text: str, new: str) -> bool:
        self._stale = self._stale or bool(_MARKUP.search(new))
        grown = len(text) - self._drawn >= (self._drawn - self._start) * REDRAW_GROWTH
        return grown and (self._stale or not self._has_tail)

    def _draw(self, text: str, block_end: int = 0) -> Frame:
        budget = Budget(FRAME_SECONDS)
        budget.highlight_seconds = 0  # The event loop cannot wait for another process.
        self._drawn, self._closing_fence = len(text), None
        finished = self._finish(text, block_end, budget) if block_end else ""
        try:
            tokens, lines = self._parse(text[self._start :], budget)
            if cut := last_cut(tokens, lines):
                rest = len("\n".join(lines[cut.line :]))
                finished += self._finish(text, len(text) - rest, budget)
                self._table_head = cut.table_head
                tokens, lines = self._parse(text[self._start :], budget)
            self._place_tail(tokens, lines)
            html = to_html(self._without_table_head(tokens), budget)
            return Frame(finished, html)
        except TooComplex:
            self._overruns += 1
            self._has_tail = self._stale = True
            return Frame(finished, plain(text[self._start :], tail=True))

    def _finish(self, text: str, end: int, budget: Budget) -> str:
        source = text[self._start : end]
        try:
            html = to_html(self._without_table_head(self._parse(source, budget)[0]), budget)
        except TooComplex:
            self._overruns += 1
            html = plain(source)
        self._start, self._table_head = end, ""
        return html

    def _parse(self, source: str, budget: Budget) -> tuple[list[Token], list[str]]:
        # Carriage returns give way to as many other characters, so that offsets still hold.
        source = self._table_head + source.replace("\r\n", " \n").replace("\r", "\n")
        return parse(source, budget), source.split("\n")

    def _without_table_head(self, tokens: list[Token]) -> list[Token]:
        """The head of a table that was cut is on the page already."""
        if not self._table_head:
            return tokens
        end = next((i for i, token in enumerate(tokens) if token.type == "thead_close"), 0)
        return tokens[:1] + tokens[end + 1 :]

    def _place_tail(self, tokens: list[Token], lines: list[str]) -> None:
        """Mark the place where text that holds no markup can be appended, if there is one."""
        last = next((token for token in reversed(tokens) if token.nesting == 0), None)
        line = lines[-1]
        self._stale = not _WORD.search(line) or bool(_MARKUP.match(line[-1:]))
        self._has_tail = last is not None and last.type in ("inline", "fence", "code_block")
        if last is None or not self._has_tail:
            return
        tail = Token("tail", "span", 0)
        if last.type == "inline":
            tail.content = line[len(line.rstrip()) :] if line else "\n"
        elif _is_open_fence(last, lines):
            tail.content = "\n" if last.content.endswith("\n") else ""
            self._closing_fence = re.compile(rf"\n {{0,3}}{last.markup}+[ \t\r]*\n")
        last.children = [*(last.children or ()), tail]


def _is_open_fence(token: Token, lines: list[str]) -> bool:
    """Whether a top-level fence has its whole first line, and its last has not begun."""
    if token.type != "fence" or token.level or not token.map:
        return False
    body = lines[token.map[0] + 1 :]
    unclosed = token.content.count("\n") == len(body) - 1
    return (
        unclosed
        and not body[-1].lstrip().startswith(token.markup[0])
        and (bool(body[-1]) == (not token.content.endswith("\n") and bool(token.content)))
    )
