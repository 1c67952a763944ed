"""LaTeX to MathML, which browsers draw with no script and no font of ours."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from .limits import MAX_DEPTH, MAX_FORMULA_CHARS, TooComplex

TAGS = {
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded",
    "mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup",
    "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
# No colours, links or offsets: a formula cannot hide text or draw over the page.
ATTRIBUTES = {
    "accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form", "largeop",
    "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation",
    "rspace", "scriptlevel", "separator", "stretchy", "width",
}  # fmt: skip
_WORD_OR_SMALL_LENGTH = re.compile(r"[a-z -]+|\d(\.\d+)?(em|ex|pt|px)?")
# A few macros that call each other expand exponentially.
_DEFINITION = re.compile(r"\\((re)?new(command|environment)|[gex]?def|let|Declare\w+)(?![a-zA-Z])")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align)\}")


def to_mathml(latex: str, display: str) -> str | None:
    """The formula as MathML, or None if it is malformed or past a limit."""
    if len(latex) > MAX_FORMULA_CHARS or _DEFINITION.search(latex):
        return None
    try:
        return _serialise(convert_to_element(_ALIGNED.sub(r"\1{align*}", latex), display=display))
    except Exception:  # The converter's errors share no base class, and include built-in ones.
        return None


def _serialise(element: Element, depth: int = 0) -> str:
    """The converter's own serialiser unescapes its output, which turns `\\text{<b>}` into a tag."""
    if depth > MAX_DEPTH:
        raise TooComplex
    tag = element.tag if element.tag in TAGS else "mrow"
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.items()
        if name in ATTRIBUTES and _WORD_OR_SMALL_LENGTH.fullmatch(value)
    )
    children = "".join(_serialise(child, depth + 1) for child in element)
    return f"<{tag}{attributes}>{escape(unescape(element.text or ''))}{children}</{tag}>"
