import pytest
from django.utils import translation
from django.utils.safestring import SafeString

from chatapp.chat.markdown import markup, render
from chatapp.chat.markdown.document import Cache
from chatapp.chat.markdown.highlight import HIGHLIGHTER

from .pages import Parsed


def test_table_aligns_by_class_and_scrolls_by_keyboard():
    page = Parsed(render("|a|b|\n|:-:|-:|\n|1|2<br>3|"))
    assert page.all("td") == [{"class": "center"}, {"class": "right"}]
    assert page.all("div") == [{"class": "table", "tabindex": "0"}]
    assert page.all("br")


def test_code_is_highlighted_and_copies_as_written():
    code = 'def f():\n\treturn "<b>"\n'
    html = render(f"```python\n{code}\n```")
    assert '<span class="keyword">def</span>' in html
    assert Parsed(html).text == f"pythonCopy{code}\n"
    assert Parsed(html).all("button") == [{"type": "button", "data-copy": ""}]


def test_unknown_language_is_plain_code():
    assert "<code>a &lt; b</code>" in render("```nonesuch\na < b\n```")


def test_highlighter_comes_back_after_it_dies():
    render("```python\nimport a\n```")
    HIGHLIGHTER._process.kill()
    assert "<code>import b</code>" in render("```python\nimport b\n```")
    assert "keyword" in render("```python\nimport c\n```")


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("[a](https://example.com/?a=1&b=2)", "https://example.com/?a=1&b=2"),
        ("(see https://example.com/a_(b)).", "https://example.com/a_(b)"),
        ("**https://example.com**", "https://example.com"),
        ("见https://example.com/a，然后", "https://example.com/a"),
        ("<a@example.com>", "mailto:a@example.com"),
        ("[a][1]\n\n[1]: https://example.com", "https://example.com"),
        ("![cat](https://example.com/cat.png)", "https://example.com/cat.png"),
        ("[![cat](https://example.com/cat.png)](https://example.com)", "https://example.com"),
    ],
)
def test_link_opens_in_a_new_tab(text, address):
    assert Parsed(render(text)).all("a") == [
        {"href": address, "target": "_blank", "rel": "noopener noreferrer nofollow"}
    ]


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1))",
        "![a](data:image/png;base64,AAAA)",
        "[a](/accounts/logout/)",
        "Edit setup.py and README.md",
        '<button hx-post="/delete">Go</button><br>',
        "$5 and $10",
        "$5-$10, or US$7 and 8$",
        "$HOME/$USER and $PATH:${X}",
        "价格是$5，或者$10",
        "$$ or $$$",
        "Cheap ($) or cheaper ($), dear ($$) or dearer ($$)",
    ],
)
def test_text_stays_as_written(text):
    page = Parsed(render(text))
    assert (page.elements, page.text.strip()) == ([("p", {})], text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**注意：**请看", "<strong>注意：</strong>请看"),
        ("这是**“重点”**内容", "<strong>“重点”</strong>"),
        ("见**《书》**和**（注）**吧", "<strong>《书》</strong>和<strong>（注）</strong>"),
        ("~~旧的。~~新的", "<s>旧的。</s>"),
        ("**重点**，然后", "<strong>重点</strong>"),
    ],
)
def test_emphasis_beside_chinese_punctuation(text, expected):
    assert expected in render(text)


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("so $a_1 * b_1$.", "inline"),
        (r"so \( a^2 \)", "inline"),
        ("面积是$x^2$米", "inline"),
        ("$5 buys $x$", "inline"),
        ("so $$a^2$$ holds", "block"),
        ("so\n$$\na\n=\n- b\n$$", "block"),
        ("- so\n  \\[\n  a^2\n  \\]", "block"),
    ],
)
def test_maths_is_mathml(text, display):
    assert Parsed(render(text)).all("math") == [{"display": display}]


def test_malformed_maths_shows_its_source():
    assert "<code>$a^b^c$</code>" in render("$a^b^c$")


def test_html_in_maths_is_text():
    assert "<b>" in Parsed(render(r"$\text{<b>}$")).text


def test_each_language_has_its_own_labels(monkeypatch):
    monkeypatch.setattr(markup, "_", lambda _: translation.get_language())
    for language in ("en", "zh-hans"):
        with translation.override(language):
            assert f">{language}</button>" in render("```\nlabels\n```")


def test_cache_drops_the_least_recently_used():
    cache, html = Cache(25_000), SafeString("x" * 10_000)
    cache.add(b"a", html)
    cache.add(b"b", html)
    cache.get(b"a")
    cache.add(b"c", html)
    assert [cache.get(key) for key in (b"a", b"b", b"c")] == [html, None, html]
