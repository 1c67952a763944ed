"""A reply that is still being written, as small changes to the page.

Only the open block is ever parsed, and most feeds do not parse at all: words, and the lines of a
code block, are appended to the block's tail as text. Code gets its colours when the reply ends.
"""

import re
from dataclasses import dataclass
from html import escape

from markdown_it.token import Token

from .cuts import last_cut
from .limits import CATCH_UP_SECONDS, FRAME_SECONDS, Budget, TooComplex
from .markup import plain, to_html
from .parser import parse

MAX_OPEN_CHARS = 4_000  # A longer open block is not redrawn; it grows as text until it ends.
MAX_OVERRUNS = 3  # After so many frames past a limit, the rest of the reply is text.
# A block is redrawn once it has grown by this share, which makes the total cost linear.
REDRAW_GROWTH = 1 / 25

_MARKUP = re.compile(r"[\n\r*_`~\])$|\\>&]|://")
_WORD = re.compile(r"[^\W\d]")
_NEXT_BLOCK = re.compile(r"\n\r?\n(?=\S)")
_PARTIAL_FENCE = re.compile(r"\n {0,3}[`~]*\Z")
_LONE_RETURN = re.compile(r"\r(?!\n)")  # The parser counts it as a line break.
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
        self._last_line = 0  # The line break before the last line that was parsed.
        self._shown = 0  # How much of the text is on the page.
        self._stale = True  # Whether the next text may look different once it is parsed.
        self._table_head = ""
        self._closing_fence: re.Pattern[str] | None = None
        self._overruns = 0

    def feed(self, text: str) -> Frame:
        """The changes since the last call. `text` is the whole reply so far, and only grows."""
        if len(text) <= self._shown:
            return Frame()
        if self._overruns >= MAX_OVERRUNS:
            return self._extend(text, len(text))
        if self._closing_fence or self._drawn - self._start > MAX_OPEN_CHARS:
            return self._await_end(text)
        self._stale = self._stale or bool(_MARKUP.search(text, self._shown))
        grown = len(text) - self._drawn >= (self._drawn - self._start) * REDRAW_GROWTH
        if self._stale and grown:
            return self._draw(text)
        return self._extend(text, len(text))

    def _extend(self, text: str, end: int) -> Frame:
        start, self._shown = self._shown, max(self._shown, end)
        return Frame(extend=escape(text[start:end]))

    def _await_end(self, text: str) -> Frame:
        """An open fence or an oversized block grows as text, and is parsed when it has ended."""
        since = max(self._last_line, self._shown - _OVERLAP)
        if end := (self._closing_fence or _NEXT_BLOCK).search(text, since):
            return self._draw(text, block_end=end.end())
        maybe_closing = _PARTIAL_FENCE.search(text, max(since, len(text) - _OVERLAP))
        return self._extend(text, maybe_closing.start() if maybe_closing else len(text))

    def _draw(self, text: str, block_end: int = 0) -> Frame:
        catching_up = len(text) - self._shown > MAX_OPEN_CHARS
        budget = Budget(CATCH_UP_SECONDS if catching_up else FRAME_SECONDS)
        budget.highlight_seconds = 0  # The event loop cannot wait for another process.
        self._drawn = self._shown = self._last_line = len(text)
        self._closing_fence = None
        finished = self._finish(text, block_end, budget) if block_end else ""
        try:
            tokens, lines = self._parse(text[self._start :], budget)
            if cut := last_cut(tokens, lines):
                rest = len("\n".join(lines[cut.line :]))
                finished += self._finish(text, len(text) - rest, budget)
                self._table_head = cut.table_head
                tokens, lines = self._parse(text[self._start :], budget)
            self._last_line -= len(lines[-1]) + 1
            self._place_tail(tokens, lines)
            return Frame(finished, to_html(self._without_table_head(tokens), budget))
        except TooComplex:
            self._overruns += 1
            self._stale = True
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
        if self._overruns >= MAX_OVERRUNS:
            raise TooComplex
        source = self._table_head + _LONE_RETURN.sub("\n", source)
        return parse(source, budget), source.split("\n")

    def _without_table_head(self, tokens: list[Token]) -> list[Token]:
        """The head of a table that was cut is on the page already."""
        if not self._table_head:
            return tokens
        end = next((i for i, token in enumerate(tokens) if token.type == "thead_close"), 0)
        return tokens[:1] + tokens[end + 1 :]

    def _place_tail(self, tokens: list[Token], lines: list[str]) -> None:
        """Mark the place where text is appended until the next drawing."""
        tail, line = Token("tail", "span", 0), lines[-1]
        last = next((token for token in reversed(tokens) if token.nesting == 0), None)
        self._stale = not _WORD.search(line) or bool(_MARKUP.match(line[-1:]))
        if last is None or last.type not in ("inline", "fence", "code_block"):
            self._stale = True
            tokens.append(tail)
            return
        if last.type == "inline":
            tail.content = line[len(line.rstrip()) :] if line else "\n"
        elif last.content.endswith("\n") and not line.strip():
            tail.content = f"\n{line}" if last.level == 0 else "\n"
        if _is_open_fence(last, lines):
            self._closing_fence = re.compile(rf"\n {{0,3}}{last.markup}+[ \t\r]*\n")
        last.children = [*(last.children or ()), tail]


def _is_open_fence(token: Token, lines: list[str]) -> bool:
    """Whether a top-level fence has its whole first line, and every whole line since is code."""
    if token.type != "fence" or token.level or not token.map:
        return False
    return token.content.count("\n") == len(lines) - token.map[0] - 2
