import pytest

from chatapp.chat.markdown import Frame, render, stream

from .pages import Page, Parsed, letters

LONG = {
    "prose": "Some **bold** words, and then some more of them.\n\n" * 400,
    "code": "```\n" + "if a < b:\n\n    pass\n" * 1_000 + "```\n",
    "list": "".join(f"{n}. Item **{n}** of the list\n" for n in range(1, 700)),
    "table": "| a | b |\n|---|--:|\n" + "| some words in a cell | and in the next one |\n" * 400,
    "paragraph": "Some words that go on and on.\n" * 600,
    "code in a list": "- Item\n  ```\n" + "  a = b\n" * 2_000 + "  ```\n",
}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(stream, "FRAME_SECONDS", 10)


def test_first_word_is_shown_at_once():
    assert letters(Page().write("Hi").html) == "Hi"


def test_no_new_text_changes_nothing():
    assert Page().write("Hi").stream.feed("Hi") == Frame()


def test_words_are_appended_without_a_redraw():
    page = Page().write("Hello ", step=6).write("<you", step=4)
    assert page.frames[-1] == Frame(extend="&lt;you")
    assert Parsed(page.html).text.strip() == "Hello <you"


def test_finished_block_is_sent_once():
    page = Page().write("# Title\n\nA first paragraph.\n\nAnd then a second one.\n")
    assert page.finished == "<h1>Title</h1>\n<p>A first paragraph.</p>\n"
    assert "first" not in page.open


@pytest.mark.parametrize("step", [1, 2, 3, 5, 7])
def test_open_code_keeps_its_white_space_and_hides_its_closing_fence(step):
    code = "a\n\n    b\n  c"
    page = Page().write(f"```\n{code}\n```", step)
    assert Parsed(page.html).text.rstrip() == f"Copy{code}"


def test_long_list_keeps_its_numbers():
    page = Page().write(LONG["list"][:2_000])
    start = Parsed(page.open).all("ol")[0]["start"]
    assert letters(page.open).startswith(f"Item{start}of")


@pytest.mark.parametrize("name", LONG)
def test_long_reply_costs_no_more_as_it_grows(name, monkeypatch):
    parsed, parse = [], stream.parse
    monkeypatch.setattr(
        stream, "parse", lambda text, budget: parsed.append(len(text)) or parse(text, budget)
    )
    page = Page().write(LONG[name], step=40)
    assert max(parsed) < stream.MAX_OPEN_CHARS * 1.1 or name == "code"
    assert sum(parsed) < 30 * len(LONG[name])
    page.write("\n" + "That is the whole of it. " * 8 + "\n", step=300)
    assert letters(page.html) == letters(render(page.source))


def test_formula_is_not_cut_at_lines_that_look_like_markdown():
    formula = "\n$$\na + long + first + line\n=\nb + long + second + line\n- c\n- d\n$$\n"
    page = Page().write("Words. " * 40 + formula + "\nSo that is the whole of it.\n")
    assert Parsed(page.html).all("math") == [{"display": "block"}]


def test_page_that_joins_late_gets_the_finished_blocks():
    page = Page().write(LONG["prose"][:5_000], step=5_000)
    assert page.finished.count("<strong>") > 90


def test_hostile_reply_streams_as_text():
    text = "[" * 3_000 + "\n\n**end**"
    page = Page().write(text, step=100)
    assert Parsed(page.html).text == text
    assert sum(frame.open is not None for frame in page.frames) <= stream.MAX_OVERRUNS
