from dataclasses import replace

import pytest

from compaction import context
from compaction.inputs import Model
from compaction.memory import Compaction, Line, Section, Tier, Trigger
from compaction.messages import File, Text
from tests.engine import build

SMALL = build.setup(budget=2000)


def test_trimming_drops_the_middle_and_keeps_the_pinned_prompt():
    snapshot = build.snapshot(build.chat(*build.turns(40), "Next?"), pinned_prompt="Be brief.")
    assembly = context.assemble(snapshot, SMALL)
    text, fit = build.text_of(assembly.request), assembly.fit
    assert all(kept in text for kept in ("Be brief.", "Question 0", "Answer 39"))
    assert "Answer 20" not in text
    assert (fit.trigger, fit.tier) == (Trigger.HARD_LIMIT, Tier.PROVISIONAL)
    assert (fit.summarised_through, fit.read_through, fit.verbatim_from % 2) == (-1, 80, 0)
    assert fit.tokens_after <= 1400 < 4000 < fit.tokens_before


def test_fits_come_in_large_steps():
    contents, compaction, fits = build.turns(60), None, 0
    for asked in range(1, len(contents), 2):
        fit = context.assemble(build.snapshot(build.chat(*contents[:asked]), compaction), SMALL).fit
        compaction, fits = fit or compaction, fits + bool(fit)
    assert 5 <= fits <= 10


def test_trimmed_instruction_joins_the_core_facts():
    rule = build.fact("units", "Always use metric.", "instruction", source_id=3, depth=2)
    snapshot = build.snapshot(build.chat(*build.turns(40), "Next?"), facts=(rule,))
    assert context.assemble(snapshot, SMALL).manifest.core_facts == (rule.id,)


def test_tail_that_the_store_cut_short_is_recorded_as_a_fit():
    snapshot = build.snapshot(build.chat(*build.turns(5), "Next?"))
    assembly = context.assemble(replace(snapshot, tail=snapshot.tail[5:]), build.setup())
    assert assembly.fit.verbatim_from == assembly.manifest.verbatim_from == 5


def test_summary_gives_way_before_the_last_turn():
    lines = tuple(Line(str(n), Section.COURSE, build.prose(15, n)) for n in range(10))
    reply = build.prose(1640)
    transcript = build.chat("Hi", "Hello", "Tell me", reply, "Go on")
    assembly = context.assemble(build.snapshot(transcript, Compaction(2, 1, summary=lines)), SMALL)
    assert reply in build.texts(assembly.request)
    assert "0" in assembly.manifest.dropped_lines and "9" not in assembly.manifest.dropped_lines


def test_continue_in_a_tiny_window_sees_how_the_reply_ended():
    transcript = build.chat("Tell a story", build.prose(900) + " And then the", "Continue")
    setup = build.setup(Model(window=2048, uses_tools=False), budget=700)
    assembly = context.assemble(build.snapshot(transcript), setup)
    assert "And then the" in build.text_of(assembly.request)
    assert assembly.manifest.sizes.total <= 614


def test_retry_is_smaller_even_when_the_first_try_was_within_budget():
    snapshot, setup = build.snapshot(build.chat(*build.turns(40), "Next?")), build.setup()
    first, retry = context.assemble(snapshot, setup), context.assemble(snapshot, setup, shrink=0.6)
    assert first.fit is None
    assert "Answer 39" in build.text_of(retry.request)
    assert retry.manifest.sizes.total <= 0.6 * first.manifest.sizes.total


def test_pinned_prompt_past_the_budget_still_leaves_room_to_talk():
    snapshot = build.snapshot(build.chat(*build.turns(3), "Next?"), pinned_prompt=build.prose(2500))
    assembly = context.assemble(snapshot, SMALL)
    assert snapshot.pinned_prompt in assembly.request.system
    assert "Answer 2" in build.text_of(assembly.request)


def test_message_past_the_window_is_refused_and_the_chat_goes_on():
    setup, huge = build.setup(Model(window=8000)), build.prose(9000)
    with pytest.raises(context.TooLarge):
        context.assemble(build.snapshot(build.chat(huge)), setup)
    assembly = context.assemble(build.snapshot(build.chat(huge, ("user", "Sorry. Hi"))), setup)
    assert assembly.manifest.sizes.total < 1000


def test_file_past_the_window_is_previewed_for_a_model_with_tools():
    file = File("1", "big.txt", "text/plain", build.prose(40_000))
    snapshot = build.snapshot(build.chat([file, Text("Sum it up.")]))
    request = context.assemble(snapshot, build.setup(Model(window=32_000))).request
    assert 'handle="1:0"' in build.text_of(request)
    with pytest.raises(context.TooLarge):
        context.assemble(snapshot, build.setup(Model(window=32_000, uses_tools=False)))
