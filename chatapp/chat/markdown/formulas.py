r"""Parser rules that find LaTeX between `$`, `$$`, `\(` and `\[`, and leave prices alone."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from .limits import MAX_FORMULA_CHARS

_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)"}
# Single dollars hug their formula and touch no word or number outside it, which rules out
# "$5 and $10", "$5-$10", "US$5" and "$HOME/$USER".
_DOLLARS = re.compile(
    r"(?<![A-Za-z0-9$])\$(?![\s),，）])((?:\\.|[^\\$`\n])+)(?<!\s)\$(?![A-Za-z0-9${(])"
)
# Within a sentence, `\[1\]` is an escaped bracket and "$$ or $$$" rates a restaurant.
_MATHEMATICAL = re.compile(r"[\\^_=+<>]|^[A-Za-z][\w()]*$")


def inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    source, start = state.src, state.pos
    limit = min(state.posMax, start + MAX_FORMULA_CHARS)
    opener = source[start : start + 2]
    if opener in _CLOSERS:
        close = source.find(_CLOSERS[opener], start + 2, limit)
        latex, end = source[start + 2 : max(close, 0)], close + 2
        if not latex.strip("$ \n") or "`" in latex:
            return False
        if opener != r"\(" and not _MATHEMATICAL.search(latex):
            return False
    elif match := _DOLLARS.match(source, start, limit):
        latex, end = match[1], match.end()
    else:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = latex, source[start:end]
        token.info = "block" if opener in ("$$", r"\[") else "inline"
    state.pos = end
    return True


def block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, where a lone `=` or `- x` is not a heading or a list."""
    at = state.bMarks[start] + state.tShift[start]
    opener = state.src[at : at + 2]
    if opener not in ("$$", r"\[") or state.is_code_block(start):
        return False
    last = _closing_line(state, start, end, _CLOSERS[opener])
    if last is None:
        return False
    source = state.getLines(start, last + 1, state.blkIndent, False).strip()
    if not source[2:-2].strip("$ \n"):
        return False
    if not silent:
        state.line = last + 1
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.info = source[2:-2], source, "block"
        token.map = [start, state.line]
    return True


def _closing_line(state: StateBlock, start: int, end: int, closer: str) -> int | None:
    for line in range(start, end):
        state.env["budget"].step()
        if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
            break
        begin = state.bMarks[line] + state.tShift[line] + (2 if line == start else 0)
        _, found, rest = state.src[begin : state.eMarks[line]].partition(closer)
        if found:
            return None if rest.strip() else line
    return None
