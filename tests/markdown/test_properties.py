from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from chatapp.chat.markdown import render, stream

from .pages import Page, Parsed, letters

MARKUP = [
    "\n", "\n\n", "\r\n", " ", "    ", "word", "some more words here", "中文：", "*", "**",
    "_", "~~", "`", "```", "\n```\n", "~~~", "# ", "> ", "- ", "1. ", "2", "---", "===", "|",
    "\n|a|b|\n|-|:-:|\n", "a sentence that is long enough to matter, " * 4,
    "[", "]", "(", ")", "![", "<", ">", '"', "\\", "&lt;", "https://example.com/",
]  # fmt: skip
ATTACKS = [
    "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<style>", "</code></pre>",
    '<a hx-get="/" data-hx-post="/" ws-send style="top:0">', "](javascript:alert(1))",
    "](https://example.com/a.png)", '" onclick="a', "```html\n", "$", "$$", r"\(", r"\)", "{", "}",
    r"$\text{<img src=x>}$", r"$\href{javascript:a}{b}$", r"$\style{top:0}{b}$", r"$\color{red}a$",
    r'$\hspace{1" onclick="a}$', r"$\class{a}{b}$", r"$\unicode{x3c}img$", "<span data-tail>", "\0",
]  # fmt: skip
# Long enough that the open block is drawn once more.
ENDING = "\n\n" + "That is the whole of it. " * 8 + "\n"


def texts(pieces):
    return st.lists(pieces, min_size=5, max_size=40).map("".join)


@settings(max_examples=300)
@given(texts(st.sampled_from(MARKUP + ATTACKS * 2) | st.text(max_size=3)))
def test_nothing_active_comes_out(text):
    for html in (render(text), Page().write(text, step=15).html):
        for tag, attributes in Parsed(html).elements:
            assert tag not in {"script", "style", "img", "iframe", "svg", "form", "input", "link"}
            for name in attributes:
                assert not name.startswith(("on", "hx-", "data-hx-", "ws-", "style", "src", "id"))
            assert attributes.get("href", "http:").lower().startswith(("http", "mailto:"))


@settings(max_examples=300)
@given(texts(st.sampled_from([*MARKUP, "$x$", "\n\n$$\na\n=\nb\n$$\n\n"])), st.integers(1, 12))
def test_streamed_blocks_add_up_to_the_whole(text, step):
    with patch.object(stream, "FRAME_SECONDS", 10):
        page = Page().write(text, step).write(ENDING, step=len(ENDING))
    assert letters(page.html) == letters(render(page.source))
