from dataclasses import replace
from datetime import timedelta

import pytest

from compaction import context, health
from compaction.corrections import is_correction
from compaction.inputs import Model
from compaction.memory import Compaction, Tier, Trigger
from compaction.messages import Text, ToolResult, ToolUse
from compaction.outcomes import Progress
from compaction.replay.session import Session
from tests.engine.build import START, chat, fact, prose, setup, snapshot, text_of, turns
from tests.engine.scripted import Scripted, real_embedder

BUDGET = fact("budget", "650", "constraint")
ALLERGY = fact("allergy", "peanuts", "constraint")
BAKING = [
    "How do I keep a sourdough starter alive?",
    "Feed the starter equal weights of flour and water every day.",
    "Why is my loaf so dense?",
    "The dough probably needed a longer rise before baking.",
    "What oven temperature suits a crusty loaf?",
    "Bake the bread at 240 degrees, with steam at first.",
]
TAXES = [
    "When is my tax return due?",
    "The filing deadline is the end of January.",
    "Can I deduct my accountant's fee?",
    "Yes, professional fees count as business expenses.",
    "What is the penalty for filing late?",
    "There is a fixed fine, and interest on unpaid tax.",
]


def review(*contents, facts=(), compaction=None, wait=0, given=None, **progress):
    view = snapshot(chat(*contents), compaction, facts=facts)
    now = view.tail[-1].created_at + timedelta(minutes=wait)
    return health.review(view, given or setup(), Progress(**progress), now)


def fired(result):
    return [signal.trigger for signal in result.signals if signal.fired]


def small(**policy):
    return setup(budget=2000, **policy)


def test_a_healthy_short_chat_triggers_nothing():
    contents, given = (
        [*BAKING, "No problem, thanks.", "Enjoy!", *TAXES],
        setup(embedder=real_embedder()),
    )
    for length in range(2, len(contents) + 1, 2):
        result = review(*contents[:length], facts=(BUDGET, ALLERGY), given=given, wait=60)
        assert len(result.signals) == 6
        assert not (fired(result) or result.trigger or result.reminders or result.suggest_restart)


def test_the_soft_threshold_triggers_unless_tidying_is_off():
    assert review(*turns(8), given=small()).trigger is None
    assert review(*turns(16), given=small()).trigger == Trigger.SIZE
    assert review(*turns(16), given=small(auto_tidy=False)).trigger is None
    off = review(*turns(16), given=small(summariser=Scripted()), automatic=False)
    assert not (off.trigger or off.read_facts or off.masking)


def test_a_cold_cache_brings_the_tidy_forward():
    warm = review(*turns(11), given=small())
    assert (warm.trigger, warm.again_at) == (None, START + timedelta(minutes=21 + 5))
    assert review(*turns(11), given=small(), wait=5).trigger == Trigger.PAUSE


def test_an_undo_pauses_soft_triggers_but_not_a_fit_that_awaits_its_summary():
    assert review(*turns(16), given=small(), undone_at=29).trigger is None
    assert review(*turns(16), given=small(), undone_at=11).trigger == Trigger.SIZE
    fit = Compaction(verbatim_from=28, tier=Tier.PROVISIONAL)
    assert review(*turns(16), compaction=fit, undone_at=29).trigger == Trigger.HARD_LIMIT


def test_a_crowded_chat_is_answered_with_few_summary_calls():
    summariser = Scripted()
    session = Session(small(summariser=summariser, facts_every_turns=99), prose(1400))
    for turn in range(20):
        question = f"Question {turn}: {prose(60, turn)}"
        assert text_of(session.ask(question, START).request).endswith(question)
        result = session.answer(prose(100, -turn - 1), START)
    assert result.crowded
    assert 1 <= len(summariser.requests) <= 4


def test_facts_are_read_every_few_turns_or_every_turn_when_that_is_free():
    paid = setup(summariser=Scripted())
    assert [review(*turns(n), given=paid).read_facts for n in (2, 3)] == [False, True]
    assert not review(*turns(5), given=paid, facts_read_through=4).read_facts
    assert review(*turns(1)).read_facts


def test_use_of_the_effective_window():
    given = setup(Model(window=100_000), effective_window=1000)
    assert review(*turns(10), given=given).trigger == Trigger.EFFECTIVE_WINDOW


def test_repeated_replies_but_not_repeated_code():
    def replies(text):
        return [part for n in range(3) for part in (f"Question {n}?", text.format(prose(30, n)))]

    assert review(*replies(prose(60))).trigger == Trigger.REPETITION
    assert review(*replies(f"{{}}\n```\n{prose(300)}\n```")).trigger is None


@pytest.mark.parametrize(
    "text",
    [
        "No, I said Tuesday.",
        "That’s not what I asked.",
        "You forgot the tax.",
        "Wrong. Try again.",
        "I already told you it's Oslo.",
        "It still doesn't work.",
        "不对，是周二。",
        "你搞错了。",
        "我说的是上海。",
    ],
)
def test_a_correction(text):
    assert is_correction(text)


@pytest.mark.parametrize(
    "text",
    [
        "No problem.",
        "No, thanks.",
        "No, that's all.",
        "No, that will be all.",
        "No worries, it is fine.",
        "What's wrong with this code?",
        "没问题，不错。",
        "这样对不对？",
        "程序报错了。",
    ],
)
def test_not_a_correction(text):
    assert not is_correction(text)


def test_two_corrections_trigger_restate_the_fact_and_then_cool_down():
    contents = [*turns(8), "No, I said the budget is higher.", "Sorry.", "That's wrong.", "Sorry."]
    result = review(*contents, facts=(ALLERGY, BUDGET))
    assert (result.trigger, result.reminders) == (Trigger.CORRECTIONS, (BUDGET.key,))
    cooling = review(*contents, facts=(BUDGET,), last_tidy_at=13)
    assert (cooling.trigger, cooling.reminders) == (None, (BUDGET.key,))
    assert fired(review(*contents, last_tidy_at=17)) == []


def test_a_tool_call_made_again_and_again():
    def reply(query):
        return [ToolUse("t", "search_history", {"query": query}), ToolResult("t", "-"), Text("Hm.")]

    def asking(*queries):
        return review(*(part for query in queries for part in ("Well?", reply(query))))

    assert asking("a", "a", "a").trigger == Trigger.TOOL_LOOP
    assert asking("a", "b", "a").trigger is None


@pytest.mark.parametrize("embedded", [True, False])
def test_drift_is_measured_from_the_last_tidy(embedded):
    given = setup(embedder=real_embedder() if embedded else None, drift_floor=0)
    moved = review(*BAKING, *TAXES, given=given, tidies=1)
    assert (moved.trigger, moved.suggest_restart) == (Trigger.DRIFT, True)
    assert fired(review(*BAKING, *BAKING, given=given)) == []
    assert fired(review(*BAKING, *TAXES, *TAXES, given=given, last_tidy_at=5)) == []


@pytest.mark.parametrize(
    ("question", "reply", "against"),
    [
        ("Which hotel?", "Since your budget is 400, take the hostel.", BUDGET),
        ("A snack?", "Try a handful of roasted peanuts.", ALLERGY),
        ("Which hotel?", "Your budget is 650, and this costs 400.", None),
        ("What if the budget were 400?", "If the budget is 400, take the hostel.", None),
        ("A snack?", "Try this peanut-free bar.", None),
    ],
)
def test_a_reply_that_contradicts_a_fact(question, reply, against):
    result = review(question, reply, facts=(BUDGET, ALLERGY))
    assert result.trigger == (against and Trigger.CONTRADICTION)
    assert result.reminders == ((against.key,) if against else ())


def test_the_contradicted_fact_is_restated_beside_the_next_message():
    transcript = chat("Which hotel?", "Your budget is 400, so the hostel.")
    view = snapshot(transcript, facts=(BUDGET,))
    reminders = health.review(view, setup(), Progress(), START).reminders
    transcript.add("user", "Book it.", START)
    view = replace(snapshot(transcript, facts=(BUDGET,)), reminders=reminders)
    beside = context.assemble(view, setup()).request.turns[-1].blocks
    assert "budget: 650" in beside[0].part.text


def test_many_tidies_suggest_a_restart():
    assert review(*turns(2), tidies=12).suggest_restart
