"""Tokens to HTML. Text is escaped as it is written, and the result is then sanitised as well."""

import re
from collections.abc import Iterable
from html import escape

import nh3
from django.utils.translation import gettext as _
from markdown_it.token import Token

from . import mathml
from .highlight import HIGHLIGHTER
from .limits import Budget
from .parser import SCHEMES

_LANGUAGE = re.compile(r"[\w+#.-]{0,30}")
_TAGS = {
    "a", "blockquote", "br", "button", "code", "div", "em", "h1", "h2", "h3", "h4", "h5", "h6",
    "hr", "li", "ol", "p", "pre", "s", "span", "strong", "table", "tbody", "td", "th", "thead",
    "tr", "ul",
}  # fmt: skip
_CLEANER = nh3.Cleaner(
    tags=_TAGS | mathml.TAGS,
    attributes={
        "*": {"class"},
        "a": {"href", "target"},
        "button": {"type", "data-copy"},
        "div": {"tabindex"},
        "ol": {"start"},
        "pre": {"tabindex"},
        "span": {"data-tail"},
        **dict.fromkeys(mathml.TAGS, mathml.ATTRIBUTES),
    },
    url_schemes=SCHEMES,
    link_rel="noopener noreferrer nofollow",
)


def to_html(tokens: Iterable[Token], budget: Budget) -> str:
    return _CLEANER.clean(_Writer(budget).write(tokens))


def plain(text: str, *, tail: bool = False) -> str:
    """Text that is past a limit, as it was written."""
    return f'<p class="plain">{escape(text)}{_tail("") if tail else ""}</p>'


def _tail(text: str) -> str:
    return f"<span data-tail>{escape(text)}</span>"


class _Writer:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.in_link = False

    def write(self, tokens: Iterable[Token]) -> str:
        return "".join(map(self.token, tokens))

    def token(self, token: Token) -> str:
        self.budget.step()
        match token.type:
            case "text" | "text_special":
                return escape(token.content).replace("\n", "<br>")
            case "inline":
                return self.write(token.children or ())
            case "softbreak" | "hardbreak":
                return "<br>\n"
            case "code_inline":
                return f"<code>{escape(token.content)}</code>"
            case "fence" | "code_block":
                return self.code(token)
            case "formula":
                return self.formula(token)
            case "link_open":
                self.in_link = True
                return self.anchor(str(token.attrs["href"]))
            case "link_close":
                self.in_link = False
                return "</a>"
            case "image":
                return self.image(token)
            case "table_open":
                return '<div class="table" tabindex="0"><table>'
            case "table_close":
                return "</table></div>\n"
            case "tail":
                return _tail(token.content)
            case _:
                return self.tag(token)

    def tag(self, token: Token) -> str:
        if token.hidden:
            return ""
        if token.nesting < 0:
            return f"</{token.tag}>\n" if token.block else f"</{token.tag}>"
        if style := token.attrs.get("style"):  # The page's CSP forbids inline styles.
            return f'<{token.tag} class="{str(style).removeprefix("text-align:")}">'
        if "start" in token.attrs:
            return f'<ol start="{token.attrs["start"]}">'
        return f"<{token.tag}>"

    def anchor(self, address: str) -> str:
        return f'<a href="{escape(address)}" target="_blank">' if address else "<a>"

    def image(self, token: Token) -> str:
        """A link, because fetching an image would send its address, and any secret in it, away."""
        address = str(token.attrs["src"])
        description = "".join(child.content for child in token.children or ()) or address
        label = escape(_("Image: %(description)s") % {"description": description})
        return label if self.in_link else f"{self.anchor(address)}{label}</a>"

    def code(self, token: Token) -> str:
        language = match[0] if (match := _LANGUAGE.match(token.info.strip())) else ""
        code = token.content.removesuffix("\n")
        if token.children:
            html = escape(code) + self.write(token.children)
        else:
            html = HIGHLIGHTER.highlight(code, language.lower(), self.budget) or escape(code)
        copy = escape(_("Copy"))
        return (
            f'<div class="code"><span class="language">{language}</span>'
            f'<button type="button" data-copy>{copy}</button>'
            f'<pre tabindex="0"><code>{html}</code></pre></div>\n'
        )

    def formula(self, token: Token) -> str:
        self.budget.check()
        html = mathml.to_mathml(token.content, token.info) or f"<code>{escape(token.markup)}</code>"
        return f'<div class="formula" tabindex="0">{html}</div>\n' if token.block else html
