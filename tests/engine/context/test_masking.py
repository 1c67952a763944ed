import pytest

from compaction import context
from compaction.memory import Compaction, Tier
from compaction.messages import File, Text, ToolResult, ToolUse
from tests.engine import build

CODE = "Here it is.\n```py\n" + "total += step(1)\n" * 100 + "```\nIt sums the steps."
LEASE = File("1", "lease.txt", "text/plain", "The tenant pays rent and a deposit. " * 4000)


def called(name, output):
    return [ToolUse("x", name, {}), ToolResult("x", output), Text("Done.")]


def bulky(filler):
    """Search results, output, a file and code of 600 tokens each, then plain talk."""
    return build.chat(
        *("Search", called("web_search", build.prose(600))),
        *("Run", called("shell", "FIRST " + build.prose(600) + " LAST")),
        *([File("1", "notes.txt", "text/plain", build.prose(600))], CODE),
        *("Talk", build.prose(filler), "More", "Yes."),
    )


def sent(transcript, compaction, setup):
    transcript.add("user", "Next?", build.START)
    return context.assemble(build.snapshot(transcript, compaction), setup)


@pytest.mark.parametrize(
    ("filler", "masked"),
    [(2000, []), (3500, [2]), (6200, [2, 4]), (6800, [2, 4, 5]), (7800, [2, 4, 5, 6])],
)
def test_masks_follow_importance_as_pressure_rises(filler, masked):
    step = context.mask_step(build.snapshot(bulky(filler)), build.setup(budget=10_000))
    assert [mask.message_id for mask in (step or Compaction()).masks] == masked


def test_mask_keeps_head_tail_handle_and_the_words_round_code():
    transcript, setup = bulky(7800), build.setup(budget=10_000)
    step = context.mask_step(build.snapshot(transcript), setup)
    assert (step.tier, step.verbatim_from) == (Tier.MASK, 0)
    assert context.mask_step(build.snapshot(transcript, step), setup) is None
    text = build.text_of(sent(transcript, step, setup).request)
    assert all(kept in text for kept in ("FIRST", "LAST", 'handle="4:1"', "It sums the steps."))
    assert text.count("total += step") < 12


def test_small_gain_waits_for_a_larger_step():
    setup = build.setup(budget=10_000, mask_step_share=0.1)
    assert context.mask_step(build.snapshot(bulky(3500)), setup) is None


def test_pinned_message_is_not_masked():
    transcript = bulky(7800)
    snapshot = build.snapshot(transcript, pins=(transcript.messages[5],))
    step = context.mask_step(snapshot, build.setup(budget=10_000))
    assert [mask.message_id for mask in step.masks] == [2, 4, 5]


def test_fit_masks_before_it_trims():
    fit = sent(bulky(1000), None, build.setup(budget=3500)).fit
    assert fit.masks and fit.verbatim_from == 0


def test_large_tool_result_is_a_preview_at_once():
    assembly = sent(build.chat("Run", called("shell", build.prose(9000))), None, build.setup())
    [preview] = [text for text in build.texts(assembly.request) if 'handle="2:1"' in text]
    assert 1000 < len(preview) < 1150


def test_old_files_and_tool_output_are_reported_as_stale():
    assert 1200 < sent(bulky(10), None, build.setup()).manifest.stale_bulk < 1900


def about_the_lease(*later):
    talk = [text for n in range(6) for text in ("When is the rent paid?", f"On day {n}.")]
    return build.chat([LEASE, Text("Read this.")], "Read.", *talk, *later)


def test_document_under_discussion_stays_whole_and_triggers_nothing():
    transcript, setup = about_the_lease(), build.setup()
    gauge = context.measure(build.snapshot(transcript), setup)
    assert 24_000 < gauge.sizes.total < gauge.soft
    assert context.mask_step(build.snapshot(transcript), setup) is None
    assembly = sent(transcript, None, setup)
    assert LEASE.text in build.text_of(assembly.request) and assembly.fit is None


@pytest.mark.parametrize("tidied", [False, True])
def test_document_outlasts_a_tidy_and_shrinks_when_the_talk_moves_on(tidied):
    setup, compaction = build.setup(), None
    if tidied:
        compaction = context.settle(Compaction(10, 9), build.snapshot(about_the_lease()), setup)
        assert LEASE.text in build.text_of(sent(about_the_lease(), compaction, setup).request)
    transcript = about_the_lease(*build.turns(3))
    step = context.mask_step(build.snapshot(transcript, compaction), setup)
    assembly = sent(transcript, step, setup)
    assert '="1:0"' in build.text_of(assembly.request)
    assert (assembly.manifest.budget, assembly.fit) == (24_000, None)
