import pytest

from compaction import facts
from compaction.inputs import SummariserDown
from tests import summaries
from tests.engine.build import chat, fact, setup, snapshot
from tests.engine.scripted import Scripted


def read(transcript, *offers, known=(), forgotten=(), **policy):
    summariser = Scripted(summaries.reply(facts=offers))
    view = snapshot(transcript, facts=known, forgotten=forgotten)
    outcome = facts.read(view, setup(summariser=summariser, **policy), after=-1)
    return facts.apply(known, outcome.changes), outcome, summariser


def test_an_invented_quote_is_dropped_and_the_others_kept():
    active, outcome, _ = read(
        chat("I take the train to work."),
        summaries.fact("pet", "a cat", "I have a cat."),
        summaries.fact("commute", "train", "I take the train to work."),
    )
    assert [(found.value, found.source_id) for found in active] == [("train", 1)]
    assert [refusal.subject for refusal in outcome.refusals] == ["pet"]


def test_a_loosely_copied_quote_becomes_the_messages_own_words():
    offer = summaries.fact("milk", "none", "i don't drink milk")
    [found], _, _ = read(chat("Well, I don’t  drink\nmilk."), offer)
    assert found.quote == "I don’t  drink\nmilk"


@pytest.mark.parametrize(
    ("answer", "agreement", "kept"),
    [("Yes, do that.", "Yes, do that", 1), ("Anyway, next.", "", 0), ("No, do not.", "do not", 0)],
)
def test_what_the_assistant_said_needs_the_persons_agreement(answer, agreement, kept):
    offer = summaries.fact("store", "SQLite", "Let us use SQLite.", "decision", agreement=agreement)
    active, _, _ = read(chat("Which store?", "Let us use SQLite.", answer), offer)
    assert len(active) == kept


def test_a_hedge_is_no_fact():
    offer = summaries.fact("diet", "vegan", "Maybe I'll go vegan.")
    assert read(chat("Maybe I'll go vegan."), offer)[0] == ()


@pytest.mark.parametrize("replaces", ["F1", ""])
def test_a_new_value_replaces_the_old(replaces):
    old = fact("budget", "400", "constraint")
    offer = summaries.fact("budget", "650", "make it 650", "constraint", replaces=replaces)
    [new], _, _ = read(chat("Oh, make it 650"), offer, known=(old,))
    assert (new.key, new.value, new.source_id) == (old.key, "650", 1)


def test_offers_count_in_the_order_they_were_said():
    active, _, _ = read(
        chat("The budget is 400.", "Fine.", "Make it 650."),
        summaries.fact("budget", "650", "Make it 650.", "constraint"),
        summaries.fact("budget", "400", "The budget is 400.", "constraint"),
    )
    assert [found.value for found in active] == ["650"]


def test_a_second_allergy_does_not_replace_the_first():
    offer = summaries.fact("allergy", "eggs", "Eggs too.", "constraint")
    active, _, _ = read(chat("Eggs too."), offer, known=(fact("allergy", "nuts", "constraint"),))
    assert [found.value for found in active] == ["nuts", "eggs"]


def test_a_withdrawal_retires_the_fact_at_its_message():
    offer = summaries.fact("", "", "I eat meat again.", action="retire", replaces="F1")
    active, outcome, _ = read(chat("I eat meat again."), offer, known=(fact("diet", "vegan"),))
    assert active == ()
    assert outcome.changes[0].fact.source_id == 1


def test_a_forgotten_fact_is_neither_shown_nor_taken_again():
    quote = "I'm allergic to peanuts."
    gone = fact("allergy", "peanuts", quote=quote)
    transcript = chat(quote, "No peanuts, then.", "Thanks.")
    offer = summaries.fact("allergy", "peanuts", quote)
    active, outcome, summariser = read(transcript, offer, forgotten=(gone,))
    assert active == ()
    assert "peanuts" not in summariser.seen + repr(outcome.refusals)


def test_a_policy_can_add_a_kind():
    transcript, offer = chat("It itches."), summaries.fact("skin", "itch", "It itches.", "symptom")
    assert read(transcript, offer)[0] == ()
    active, _, summariser = read(transcript, offer, extra_fact_kinds={"symptom": "what ails them"})
    assert active[0].kind == "symptom"
    assert "symptom: what ails them" in summariser.seen


def test_a_translated_value_gives_way_to_the_quote():
    [found], _, _ = read(
        chat("我不吃香菜。"), summaries.fact("饮食", "no coriander", "我不吃香菜。")
    )
    assert found.value == "我不吃香菜。"


def test_with_the_summariser_down_nothing_is_marked_read():
    down = setup(summariser=Scripted(SummariserDown("Overloaded.")))
    outcome = facts.read(snapshot(chat("I'm vegan.")), down, after=-1)
    assert (outcome.error, outcome.changes, outcome.facts_read_through) == ("Overloaded.", (), -1)
