"""The sentences in `sentences/` are model-written and model-labelled."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compaction import facts
from compaction.messages import File, Text
from tests.engine.build import chat, fact, setup, snapshot, turns
from tests.engine.scripted import real_embedder

SENTENCES = Path(__file__).parent / "sentences"


def said(*messages, known=(), forgotten=(), **settings):
    """The active facts after the person has sent these messages."""
    transcript = chat(*(text for message in messages for text in (message, "Noted.")))
    view = snapshot(transcript, facts=known, forgotten=forgotten)
    return facts.apply(known, facts.read(view, setup(**settings), after=-1).changes)


def values(*messages, **settings):
    return [found.value for found in said(*messages, **settings)]


def share_kept(name, embedder):
    lines = (SENTENCES / name).read_text("utf-8").splitlines()
    return sum(bool(said(line, embedder=embedder)) for line in lines) / len(lines)


def test_lasting_statements_are_kept_and_passing_remarks_are_not():
    assert share_kept("lasting.txt", real_embedder()) >= 0.95
    assert share_kept("passing.txt", real_embedder()) <= 0.05


def test_rules_alone_keep_most_of_them():
    assert share_kept("lasting.txt", None) >= 0.88
    assert share_kept("passing.txt", None) <= 0.05


@pytest.mark.parametrize(
    ("sentence", "kind", "subject", "value"),
    [
        ("I’m allergic to peanuts, so be careful.", "constraint", "allergy", "peanuts"),
        ("I can't stand horror films.", "preference", "dislikes", "horror films"),
        ("My order number is AB-20931.", "identifier", "order number", "AB-20931"),
        ("My name is Priya Nair.", "profile", "name", "Priya Nair"),
        ("We decided on PostgreSQL.", "decision", "decision", "PostgreSQL"),
        ("我对花生过敏。", "constraint", "过敏", "花生"),
        ("我们的数据库是 orders_db。", "identifier", "数据库", "orders_db"),
    ],
)
def test_a_fact_is_typed_and_quotes_its_whole_sentence(sentence, kind, subject, value):
    [found] = said(f"Hello there. {sentence} What now?")
    assert (found.kind, found.subject, found.value) == (kind, subject, value)
    assert (found.quote, found.source_id, found.author) == (sentence, 1, "rule")


def test_a_preference_that_runs_on_is_one_quote():
    text = "I dislike gyms. I much prefer exercising outdoors."
    assert [found.quote for found in said(text)] == [text]


@pytest.mark.parametrize(
    ("first", "later", "value"),
    [
        ("The budget is 400.", "Make it 650.", "650"),
        ("The budget is 400.", "Actually, the budget is now $650.", "$650"),
        ("The budget is 400.", "Please raise the budget to 650.", "650"),
        ("The budget is 400.", "Sorry, 650, not 400.", "650"),
        ("Our deadline is 14 March.", "The deadline has moved to 2 April.", "2 April"),
        ("Let's go with MySQL.", "Use Postgres instead of MySQL.", "Postgres"),
        ("I live in Leeds.", "I moved to York.", "York"),
        ("Reply in French.", "From now on, answer in German.", "German"),
        ("I love coriander.", "I hate coriander.", "coriander"),
        ("预算是400元。", "改成650元吧。", "650元"),
        ("预算是400元。", "把预算提高到650元。", "650元"),
    ],
)
def test_a_new_value_replaces_the_old(first, later, value):
    [old], [new] = said(first), said(first, "What is a good film?", later)
    assert (new.key, new.value, new.quote, new.depth) == (old.key, value, later, 4)


@pytest.mark.parametrize(
    "later",
    [
        ["Make it 3 paragraphs."],
        ["Make it 2."],
        ["Make it shorter."],
        ["Maybe make it 650."],
        ["Should I make it 650?"],
        ["What happens if I change the budget to 650?"],
        ["Set the canvas width to 300.", "Make it 500."],
        ["Don't forget the budget."],
    ],
)
def test_a_change_to_something_else_leaves_the_fact(later):
    assert values("The budget is 400.", "Hello.", *later) == ["400"]


@pytest.mark.parametrize(
    "messages",
    [
        ["I'm vegetarian.", "I'm not vegetarian anymore."],
        ["I'm vegetarian.", "I am no longer vegetarian."],
        ["The budget is 400.", "Forget the budget."],
        ["I'm allergic to cats.", "Scratch that."],
        ["I'm training for a marathon.", "I've given up on the marathon."],
        ["我吃素。", "我不再吃素了。"],
    ],
)
def test_a_withdrawn_fact_is_retired(messages):
    assert said(messages[0])
    assert said(*messages) == ()


def test_like_facts_about_different_things_all_stand():
    sentences = [
        "I'm allergic to peanuts.",
        "I'm allergic to shellfish.",
        "Always include dates when I ask about history.",
        "Always include sources when I ask about history.",
        "I prefer aisle seats on planes.",
        "I prefer window seats on trains.",
    ]
    assert [found.quote for found in said(*sentences, embedder=real_embedder())] == sentences


def test_one_preference_in_five_wordings_is_one_fact():
    wordings = [
        "I prefer short answers.",
        "Please keep your replies brief.",
        "I really like concise responses.",
        "Keep answers short.",
        "I'd rather have short replies.",
    ]
    assert len(said(*wordings, embedder=real_embedder())) == 1


def test_only_the_persons_own_prose_is_read():
    transcript = chat(
        [Text("See this."), File("1", "diary.txt", "text/plain", "I'm allergic to bees.")],
        "I'm a nurse. You must be a teacher.",
        "```\nAlways use tabs.\n```\n> I hate olives.",
        "Noted.",
        "Proofread this email:\nI am vegan. My name is Bob.",
    )
    assert facts.read(snapshot(transcript), setup(), after=-1).changes == ()


def test_a_forgotten_fact_is_not_found_again():
    forgotten = said("I'm allergic to peanuts.")
    assert said("I have a peanut allergy.", "I'm allergic to peanuts.", forgotten=forgotten) == ()


def test_an_edit_beats_earlier_messages_and_yields_to_later_ones():
    edit = fact("budget", "500", "constraint", author="person", depth=1, pinned=True)
    assert said("The budget is 400.", known=(edit,)) == (edit,)
    [later] = said("The budget is 400.", "Make it 650.", known=(edit,))
    assert (later.key, later.value, later.pinned) == (edit.key, "650", True)


def test_reading_stops_at_the_newest_question_and_goes_on_from_there():
    view = snapshot(chat("I'm vegan.", "Noted.", "I live in Oslo.", "Noted."))
    outcome = facts.read(view, setup(), after=0)
    assert [change.fact.value for change in outcome.changes] == ["Oslo"]
    assert outcome.facts_read_through == 2


def test_a_huge_import_embeds_little_and_keeps_its_instructions():
    class Counting:
        embedded = 0

        def embed(self, texts):
            self.embedded += len(texts)
            return real_embedder().embed(texts)

    embedder = Counting()
    chatter = [f"My neighbour painted fence number {n} green." for n in range(1000)]
    found = said("Always cite sources.", *chatter, embedder=embedder, embedded_sentences=20)
    assert found[0].quote == "Always cite sources."
    assert embedder.embedded < 200


def test_core_facts_are_instructions_and_constraints_first():
    known = [fact("a", "likes jazz"), fact("b", "no nuts", "constraint")]
    known += [fact("c", "be brief", "instruction"), fact("d", "Ana", "profile")]
    assert facts.choose_core(known, setup(), 1000) == ("c", "b", "a", "d")
    assert facts.choose_core(known, setup(), 14) == ("c", "b")
    assert facts.choose_core([*known[:3], replace(known[3], pinned=True)], setup(), 6) == ("d",)


def test_a_typed_fact_keeps_its_words_and_gets_a_kind():
    allergy, note = facts.typed("I'm allergic to nuts"), facts.typed("Gate code 4411")
    assert (allergy.kind, allergy.value) == ("constraint", "I'm allergic to nuts")
    assert (note.author, note.source_id, note.value) == ("person", None, "Gate code 4411")
    assert allergy.key != facts.typed("I'm allergic to nuts").key


FRAGMENTS = [
    "I prefer ",
    "the budget is ",
    "make it ",
    "400",
    ". ",
    "\n",
    "```",
    "’",
    "我对",
    "过敏",
]


@given(
    st.lists(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5)).map("".join), max_size=4)
)
def test_every_quote_stands_in_its_message(messages):
    for found in said(*messages, *turns(1)):
        assert found.quote in messages[found.depth // 2]
