import pytest
from hypothesis import given
from hypothesis import strategies as st

from compaction import words


def split(text):
    return [text[start:end] for start, end in words.sentences(text)]


def test_terms_are_stems_without_stop_words():
    assert words.terms("I don't like Bob's running on the 8th") == ["like", "bob", "run", "8"]


def test_chinese_terms_are_pairs_beside_english_identifiers():
    assert words.terms("数据库的 max_size") == ["max", "size", "数据", "据库"]


def test_full_width_text_matches_plain_text():
    assert words.terms("ＡＰＩ ８０８０") == words.terms("api 8080")


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Lee paid 3.50 at example.com.", "Really?"],
        ['She said "go."', "So did I."],
        ["1. Boil water.", "Add tea"],
        ["好的。", "去北京吗？"],
    ],
)
def test_sentences(parts):
    assert split(" ".join(parts)) == parts


@given(st.text(alphabet="ab .!?\n。好"))
def test_sentences_lose_only_space(text):
    assert "".join("".join(split(text)).split()) == "".join(text.split())
