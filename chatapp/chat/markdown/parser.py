"""Text to tokens: CommonMark with tables, strikethrough, bare links and maths, on a budget."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from . import emphasis, formulas
from .limits import (
    MAX_CHARS,
    MAX_COLUMNS,
    MAX_DEPTH,
    MAX_PARAGRAPH_CHARS,
    MAX_TOKENS,
    Budget,
    TooComplex,
)

SCHEMES = {"http", "https", "mailto"}
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
# Chinese puts no space after an address, so its punctuation has to end one.
_ADDRESS = re.compile(r"https?://[^\s<>\"`*\u2018-\u201f\u3000-\u303f\uff00-\uffef]+")


def parse(text: str, budget: Budget) -> list[Token]:
    if len(text) > MAX_CHARS:
        raise TooComplex
    return PARSER.parse(text, {"budget": budget})


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Relative addresses are refused too: a reply has no business linking into the app."""
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _guard_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    state.env["budget"].check()
    columns = state.src.count("|", state.bMarks[start], state.eMarks[start])
    if state.level > MAX_DEPTH or len(state.tokens) > MAX_TOKENS or columns > MAX_COLUMNS:
        raise TooComplex
    return False


def _guard_inline(state: StateInline, silent: bool) -> bool:
    state.env["budget"].step()
    if state.level > MAX_DEPTH or len(state.src) > MAX_PARAGRAPH_CHARS:
        raise TooComplex
    return False


def _guard_emphasis(state: StateCore) -> None:
    """Emphasis is paired after the inline rules have run, so its depth shows only now."""
    for token in state.tokens:
        if token.children and any(child.level > MAX_DEPTH for child in token.children):
            raise TooComplex


def _bare_link(state: StateInline, silent: bool) -> bool:
    """Link an address with a scheme. `setup.py` and `README.md` only look like domains."""
    if silent or state.linkLevel or not state.src.startswith("://", state.pos):
        return False
    scheme = "https" if state.pending.endswith("https") else "http"
    start = state.pos - len(scheme)
    match = state.pending.endswith(scheme) and _ADDRESS.match(state.src, start, state.posMax)
    if not match or (address := _without_punctuation(match[0])).endswith("://"):
        return False
    state.pending = state.pending.removesuffix(scheme)
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(address)}
    state.push("text", "", 0).content = address
    state.push("link_close", "a", -1)
    state.pos = start + len(address)
    return True


def _without_punctuation(address: str) -> str:
    """Drop the end of the surrounding sentence, but not a bracket that the address opened."""
    bare = address.rstrip(".,:;!?'_~)]")
    for mark in address[len(bare) :][:3]:
        opener = {")": "(", "]": "["}.get(mark)
        if not opener or bare.count(opener) <= bare.count(mark):
            break
        bare += mark
    return bare


def _cell_breaks(state: StateCore) -> None:
    """A table cell has no other way to break a line, so there alone `<br>` is not shown as text."""
    for opener, cell in zip(state.tokens, state.tokens[1:], strict=False):
        if opener.type in ("td_open", "th_open"):
            for child in cell.children or ():
                if child.type == "text":
                    child.content = _LINE_BREAK.sub("\n", child.content)


def _build() -> MarkdownIt:
    # The parser drops what lies deeper than maxNesting; the guards must stop it first.
    options = {"html": False, "breaks": True, "xhtmlOut": False, "maxNesting": MAX_DEPTH * 2}
    md = _Parser("commonmark", options).enable(["table", "strikethrough"])
    md.disable(["html_block", "html_inline"])
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    md.block.ruler.before("table", "guard", _guard_block, {"alt": interrupts})
    md.block.ruler.after("fence", "formula", formulas.block, {"alt": interrupts})
    md.inline.ruler.before("text", "guard", _guard_inline)
    md.inline.ruler.after("text", "bare_link", _bare_link)
    md.inline.ruler.before("escape", "formula", formulas.inline)
    md.inline.ruler.before("strikethrough", "cjk_emphasis", emphasis.beside_cjk)
    md.core.ruler.after("inline", "guard", _guard_emphasis)
    md.core.ruler.push("cell_breaks", _cell_breaks)
    # Rule chains are compiled on first use, which two threads must not race to do.
    md.parse("a", {"budget": Budget(1)})
    return md


PARSER = _build()
