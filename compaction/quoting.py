"""Putting a chat's text into a prompt so that it cannot pass for the prompt's own structure.

Every delimiter is a tag that starts `tidy:`, so HTML, XML and code go through unchanged.
"""

import html
import re

_DELIMITER = re.compile(r"<(?=[\s/]{0,8}tidy\s{0,8}:)", re.IGNORECASE)


def escape(text: str) -> str:
    """The text with our delimiters made harmless. Escaping twice changes nothing more."""
    return _DELIMITER.sub("&lt;", text)


def tag(name: str, body: str, /, **attributes: object) -> str:
    """`<tidy:name ...>` round a body. The body and the attributes are escaped here."""
    return nest(name, escape(body), **attributes)


def nest(name: str, tags: str, /, **attributes: object) -> str:
    """Like `tag`, for a body that is made of tags and so is escaped already."""
    written = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items())
    return f"<tidy:{name}{written}>\n{tags}\n</tidy:{name}>"


def one_line(text: str) -> str:
    """For an entry in a list, which must not be able to start another."""
    return " ".join(text.split())


def _attribute(value: object) -> str:
    return html.escape(one_line(str(value)), quote=False).replace('"', "&quot;")
