import pytest

from chatapp.chat.markdown import document, limits, render

from .pages import Parsed

PAST_A_LIMIT = {
    "megabytes": "<b> word\n" * 200_000,
    "quotes": ">" * 5_000 + " deep",
    "lists": "- " * 5_000 + "deep",
    "brackets": "[" * 10_000,
    "emphasis": "*" * 2_000 + "a" + "*" * 2_000,
    "paragraph": "*a " * 10_000,
    "table": "|a" * 200 + "\n" + "|-" * 200 + "\n" + "|b\n" * 5_000,
    "columns": "|a" * 2_000 + "\n" + "|-" * 2_000,
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_text_past_a_limit_is_shown_whole_and_plain(name):
    page = Parsed(render(PAST_A_LIMIT[name]))
    assert page.elements == [("p", {"class": "plain"})]
    assert page.text == PAST_A_LIMIT[name]


@pytest.mark.parametrize("use", ["[q] ", "![][q] "])
def test_a_reference_cannot_repeat_a_long_address_without_end(use):
    html = render(f"[q]: https://example.com/{'a' * 5_000}\n\n" + use * 1_000)
    assert len(html) < 250_000
    assert html.count("<a ") + html.count("[q]") == 1_000


def test_text_that_runs_out_of_time_is_plain(monkeypatch):
    monkeypatch.setattr(document, "RENDER_SECONDS", 0)
    assert render("*slow* " * 100).startswith('<p class="plain">')


@pytest.mark.parametrize(
    "latex", [r"\def\a{\a\a}\a", r"\newcommand{\a}{\a\a}\a", "{" * 1_500 + "a" + "}" * 1_500]
)
def test_hostile_formula_shows_its_source(latex):
    assert render(f"**a** ${latex}$") == f"<p><strong>a</strong> <code>${latex}$</code></p>\n"


def test_code_that_makes_a_lexer_backtrack_is_plain(monkeypatch):
    monkeypatch.setattr(limits, "HIGHLIGHT_SECONDS", 0.1)
    code = "a " * 50_000
    assert f"<code>{code}</code>" in render(f"```java\n{code}\n```")
    monkeypatch.undo()
    assert "keyword" in render("```java\nreturn;\n```")
