from datetime import timedelta

import pytest

from compaction.chatfile import Chat, Probe, Said
from compaction.memory import Trigger
from compaction.messages import Text
from compaction.replay import (
    Engine,
    FullHistory,
    Session,
    SlidingWindow,
    SummariseNearLimit,
    replay,
    steps,
    text_of,
)
from compaction.replay.caching import CHAT_PRICES, PromptCache, prefixes
from compaction.request import Block, Request, Turn, Usage
from compaction.tokens import count
from tests.engine.build import START, prose, setup, turns

BOILER = Probe(question="Who repairs my boiler?", expect=("Imran",))


def stored(texts, *probes):
    messages = [
        Said(
            role="assistant" if at % 2 else "user",
            content=text,
            created_at=START + timedelta(minutes=at),
        )
        for at, text in enumerate(texts)
    ]
    return Chat(messages=messages, probes=probes)


def long(*probes):
    return stored([*turns(2), "Who can fix a boiler?", "Imran can.", *turns(60)], *probes)


def requests(chat, strategy):
    seen = []
    replay(chat, strategy, seen.append)
    return [step.request for step in seen]


def test_engine_keeps_what_a_window_of_the_same_size_loses():
    result = replay(long(BOILER), Engine(setup(budget=2000)))
    assert (result.kept, result.turns, result.probes[0].turns_ago) == (1, 63, 61)
    assert result.tidies > 0
    assert replay(long(BOILER), SlidingWindow(2000)).kept == 0
    assert replay(long(BOILER), FullHistory()).kept == 1


def test_every_request_is_within_the_budget():
    sent = requests(long(BOILER), Engine(setup(budget=1500)))
    assert max(count(text_of(request)) for request in sent) <= 1500


def test_probes_change_neither_the_turns_nor_each_other():
    other = Probe(question="From now on always answer in French.", expect=("Imran",))
    alone = requests(long(BOILER), Engine(setup(budget=2000)))
    *asked, _, last = requests(long(other, BOILER), Engine(setup(budget=2000)))
    assert [*asked, last] == alone


@pytest.mark.parametrize(("said", "misled"), [("Book Lisbon.", 1), ("Book a hotel.", 0)])
def test_stale_words_mislead_unless_only_the_question_has_them(said, misled):
    probe = Probe(question="Is it still Lisbon?", expect=("Oslo",), stale=("Lisbon",))
    result = replay(stored([said, "Done."], probe), FullHistory())
    assert (result.kept, result.misled) == (0, misled)


def test_filler_that_became_a_fact_is_counted():
    texts = ["I am allergic to nuts.", "Noted.", "Always use metric units.", "Noted.", *turns(3)]
    result = replay(stored(texts, Probe(question="Food?", expect=("nuts",))), Engine(setup()))
    assert (result.facts, result.filler, result.filler_pinned) == (2, 4, 1)


def test_callback_cancels():
    result = replay(long(BOILER), FullHistory(), lambda step: step.number < 4)
    assert (result.turns, result.probes, result.unfinished) == (5, (), 1)


@pytest.mark.parametrize("roles", ["", "a", "uu", "auuaau"])
def test_roles_in_any_order_and_no_times(roles):
    said = [Said(role={"u": "user", "a": "assistant"}[role], content="Hello.") for role in roles]
    chat = Chat(messages=[Said(role="assistant", content=" "), *said], probes=[BOILER])
    sent = requests(chat, Engine(setup()))
    assert len(sent) == steps(chat)
    assert {(request.turns[0].role, request.turns[-1].role) for request in sent} == {("user",) * 2}


def test_near_limit_baseline_keeps_its_share_and_pays_for_the_rest():
    result = replay(stored(turns(14)), SummariseNearLimit(limit=1000, summary_tokens=0))
    assert result.tidies == 1
    assert 350 <= result.sizes[result.sizes.index(max(result.sizes)) + 1] <= 500
    assert 550 <= result.summariser_usage.input <= 750


def test_session_tidies_in_a_pause():
    session = Session(setup(budget=10_000, recall=False))
    texts = turns(14, 200)
    for question, answer in zip(texts[::2], texts[1::2], strict=True):
        session.ask(question, START)
        session.answer(answer, START)
    assert not session.compactions
    assert session.ask("Back again.", START + timedelta(hours=1)).manifest.verbatim_from > 0
    assert session.compactions[0].trigger is Trigger.PAUSE


def test_session_calibrates_on_reported_usage():
    session = Session(setup())
    size = session.ask(prose(2000), START).manifest.sizes.total
    session.answer("Yes.", START, Usage(cache_write=2 * size))
    assert session.setup.token_ratio > 1.5


def marked_last(*texts):
    blocks = [Block(Text(text), cache=text is texts[-1]) for text in texts]
    return prefixes(Request("", (Turn("user", tuple(blocks)),), 10))


@pytest.mark.parametrize(
    ("first", "between", "minutes", "read"),
    [
        (600, 0, 4, True),
        (600, 0, 5, False),
        (600, 19, 0, True),
        (600, 20, 0, False),
        (400, 0, 0, False),
    ],
)
def test_cache_holds_only_what_is_recent_near_and_long_enough(first, between, minutes, read):
    cache, opening = PromptCache(), prose(first)
    cache.send(marked_last(opening), START)
    request = marked_last(opening, *["a"] * between, prose(200))
    usage = cache.send(request, START + timedelta(minutes=minutes))
    assert usage.cache_read == count(opening) * read
    assert usage.cache_read + usage.cache_write == request[-1].tokens


def test_changed_start_empties_the_cache():
    cache = PromptCache(lifetime=None)
    cache.send(marked_last("a", prose(600)), START)
    assert cache.send(marked_last("b", prose(600)), START).cache_read == 0


def test_prices_leave_output_out():
    usage = Usage(input=10**6, cache_read=10**6, cache_write=10**6, output=10**6)
    assert CHAT_PRICES.of(usage) == pytest.approx(4.6)
