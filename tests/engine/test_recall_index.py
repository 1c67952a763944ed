from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compaction.messages import File, Text, ToolResult, ToolUse
from compaction.policy import Policy
from compaction.recall import Index, passages
from compaction.recall.query import Query
from compaction.recall.ranking import rank
from tests.engine.build import chat, prose, turns
from tests.engine.topics import TopicEmbedder

EMBEDDER = TopicEmbedder()
STORED = passages(chat(*turns(20, 20)).messages, EMBEDDER)


def ranked(index, question="river and silver bridge"):
    return rank(Query.of(question, EMBEDDER), index, len(index), Policy())


def best_depth(index, question):
    ranking = ranked(index, question)
    return ranking.passages["depth"][ranking.scores.argmax()]


@given(st.text(alphabet="ab \n.好", max_size=60), st.integers(1, 80))
def test_passages_cover_a_text_in_order(text, times):
    text *= times
    found = [text[p.span.start : p.span.end] for p in passages(chat(text).messages, None)]
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(len(passage.encode()) < 1200 for passage in found)


def test_files_and_tool_results_are_indexed_but_tool_uses_are_not():
    asked = [Text("See this."), File("1", "plan.txt", "text/plain", "Step one.")]
    replied = [ToolUse("t", "search", {"q": "x"}), ToolResult("t", "Found it.")]
    found = passages(chat(asked, replied).messages, None)
    assert [(p.depth, p.span.part) for p in found] == [(0, 0), (0, 1), (1, 1)]


def test_huge_paste_is_bounded_and_searchable_in_the_middle():
    half, embedder = f"{prose(40)}\n" * 4000, TopicEmbedder()
    text = f"{half}The password hint is zebra.\n{half}"
    found = passages(chat(text).messages, embedder)
    assert len(found) < 4000
    assert len(embedder.texts) <= 48
    index = Index().extended(found)
    ranking = rank(Query.of("zebra", None), index, len(index), Policy())
    span = index.span(ranking.rows[ranking.scores.argmax()])
    assert "zebra" in text[span.start : span.end]


@given(st.lists(st.integers(0, 40), max_size=8), st.integers(1, 40))
def test_ranking_is_the_same_however_the_index_grew(cuts, depth):
    index, cuts = Index(), [0, *sorted(cuts), 40]
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        index = index.extended(STORED[start:end])
    whole = Index().extended(STORED[:depth])
    assert np.array_equal(ranked(index.before(depth)).scores, ranked(whole).scores)


def test_another_branch_leaves_the_first_as_it_was():
    lisbon, oslo = (
        passages(chat(*turns(5, 20), f"Book {city}.").messages, EMBEDDER)
        for city in ("Lisbon", "Oslo")
    )
    first = Index().extended(lisbon)
    second = first.before(10).extended(oslo[10:])
    assert ranked(first, "Lisbon").coverage.any()
    assert not ranked(first, "Oslo").coverage.any()
    assert not ranked(second, "Lisbon").coverage.any()


@pytest.mark.parametrize("embedder", [None, TopicEmbedder(width=50)])
def test_passages_without_comparable_vectors_sit_beside_those_with(embedder):
    messages = chat("The key is in the shed.", *turns(5, 20), "I play the violin.").messages
    index = Index().extended(passages(messages[:6], embedder))
    index = index.extended(passages(messages[6:], EMBEDDER))
    assert best_depth(index, "Where is the key?") == 0
    assert best_depth(index, "Which instrument?") == 11


def test_long_chat_is_searched_by_words_and_by_meaning():
    needles = passages(chat("The key is in the shed.", "I play the violin.").messages, EMBEDDER)
    stored = [*STORED * 100, needles[0], *STORED * 100, needles[1], *STORED * 100]
    index = Index().extended(replace(p, depth=depth) for depth, p in enumerate(stored))
    assert best_depth(index, "Where is the key?") == 4000
    assert best_depth(index, "Which instrument?") == 8001


def test_passages_out_of_order_are_refused():
    with pytest.raises(ValueError, match="order"):
        Index().extended(STORED[5:]).extended(STORED[:5])
