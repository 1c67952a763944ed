"""Where unfinished text can be cut, so that what comes before will not change as it grows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.token import Token

# A longer block is cut between its items or rows too, to keep the open part cheap to redraw.
LONG_CHARS = 250
LONG_TABLE_CHARS = 2_000
# By now a line shows whether it is one more item of the list above it.
_MARKER_CHARS = 16
_OPEN_FORMULA = re.compile(r"^(\$\$|\\\[)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Cut:
    line: int
    table_head: str = ""  # What the rows after the cut need in order to parse as a table.


def last_cut(tokens: list[Token], lines: list[str]) -> Cut | None:
    """The latest safe cut. The last of `lines` is still being written."""
    return max(_cuts(tokens, lines), key=lambda cut: cut.line, default=None)


def _cuts(tokens: list[Token], lines: list[str]) -> Iterator[Cut]:
    size, writing = sum(map(len, lines)), len(lines) - 1
    if any(token.type == "inline" and _OPEN_FORMULA.search(token.content) for token in tokens):
        size = 0  # Until it closes, a formula's lines can pass for headings and lists.
    top = 0
    for token in tokens:
        if not token.map:
            continue
        line = token.map[0]
        if token.level == 0:
            top = line
            if line and not lines[line - 1].strip(" \t\r"):
                if line < writing or len(lines[line].lstrip()) >= _MARKER_CHARS:
                    yield Cut(line)
            # The line after a block's first can still turn it into a heading or a table.
            elif line and size > LONG_CHARS and line < writing - 1:
                yield Cut(line)
        elif token.type == "list_item_open" and token.level == 1:
            if size > LONG_CHARS and top < line < writing:
                yield Cut(line)
        elif token.type == "tr_open" and token.level == 2:
            long = size > LONG_TABLE_CHARS
            if long and top + 2 < line < writing:
                yield Cut(line, f"{lines[top]}\n{lines[top + 1]}\n")
