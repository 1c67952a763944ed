from dataclasses import replace

import pytest

from compaction import context
from compaction.inputs import Model
from compaction.memory import Compaction, Line, Section
from compaction.messages import File, Text, ToolResult, ToolUse
from tests.engine import build

OPENING = "Help me plan a trip."
LOCKER = "The locker at the station opens with 4417."


def tidied(*later, **fields):
    transcript = build.chat(OPENING, "Gladly.", LOCKER, "Noted.", *build.turns(6), *later)
    compaction = Compaction(
        verbatim_from=12,
        summarised_through=11,
        summary=(Line("1", Section.INTENT, "A trip is being planned."),),
        core_facts=("diet",),
    )
    fields.setdefault("facts", (build.fact("diet", "vegan", source_id=1, depth=0),))
    return build.snapshot(transcript, compaction, **fields)


def through_last_mark(request):
    blocks = [(turn.role, block) for turn in request.turns for block in turn.blocks]
    last = max(at for at, (_, block) in enumerate(blocks) if block.cache)
    return [(role, block.part) for role, block in blocks[: last + 1]]


def test_short_chat_is_sent_as_it_stands():
    assembly = context.assemble(build.snapshot(build.chat("Hi", "Hello", "Bye")), build.setup())
    assert build.texts(assembly.request)[1:] == ["Hi", "Hello", "Bye"]
    assert assembly.fit is None


def test_parts_go_from_stable_to_changing():
    snapshot = tidied("Which number opens the locker?", pinned_prompt="Be brief.")
    request = context.assemble(snapshot, build.setup()).request
    text = build.text_of(request)
    order = [
        "Be brief.",
        OPENING,
        "diet: vegan",
        "being planned",
        "Answer 5",
        LOCKER,
        "Which number",
    ]
    assert sorted(order, key=text.index) == order
    assert f"User: {LOCKER}" in text and "[2026-01-05]" in text
    assert "trip" not in request.system
    assert [turn.role for turn in request.turns for b in turn.blocks if b.cache] == [
        "user",
        "assistant",
    ]


def test_cached_prefix_survives_the_next_turn_and_calibration():
    first = tidied("Which number opens the locker?")
    second = tidied("Which number opens the locker?", "4417.", "And my diet?")
    before = through_last_mark(context.assemble(first, build.setup(token_ratio=1.5)).request)
    after = through_last_mark(context.assemble(second, build.setup(token_ratio=1.7)).request)
    assert after[: len(before)] == before


def test_opening_request_is_capped_and_can_retire():
    transcript = build.chat("Plan this. " + build.prose(900), "Fine.", "Thanks")
    compaction = Compaction(verbatim_from=2)

    def pinned(compaction):
        return context.measure(build.snapshot(transcript, compaction), build.setup()).sizes.pinned

    assert 450 < pinned(compaction) - pinned(replace(compaction, opening_retired=True)) < 530


def test_instructions_are_the_last_facts_to_give_way():
    trivia = [build.fact(f"thing {n}", build.prose(20, n), "profile") for n in range(60)]
    rule = build.fact("units", "Always use metric.", "instruction")
    manifest = context.assemble(
        tidied("Hi", facts=(*trivia, rule)), build.setup(budget=2000)
    ).manifest
    assert manifest.core_facts[0] == rule.id
    assert manifest.sizes.facts <= 200


def test_fact_beyond_the_core_goes_only_when_it_bears_on_the_message():
    car = build.fact("car", "a green Volvo", "profile", source_id=1, depth=0)

    def further(message):
        return context.assemble(tidied(message, facts=(car,)), build.setup()).manifest.further_facts

    assert further("Which tyres suit my car?") == (car.id,)
    assert further("How far is the moon?") == ()


def test_reminder_stands_just_before_the_message():
    request = context.assemble(tidied("Dinner?", reminders=("diet",)), build.setup()).request
    assert build.texts(request)[-2:] == [
        "<tidy:reminder>\n- diet: vegan\n</tidy:reminder>",
        "Dinner?",
    ]


def test_pinned_message_is_sent_once_whether_recent_or_tidied():
    snapshot = tidied("Hi")
    old, recent = snapshot.history.messages[5], snapshot.tail[1]
    text = build.text_of(
        context.assemble(replace(snapshot, pins=(old, recent)), build.setup()).request
    )
    assert text.count(old.text) == text.count(recent.text) == 1


def test_pins_past_their_share_do_not_fit():
    messages = build.chat(*build.turns(2, tokens=300)).messages
    assert context.pins_fit(messages[:2], build.setup(budget=4000))
    assert not context.pins_fit(messages[:3], build.setup(budget=4000))


@pytest.mark.parametrize("uses_tools", [True, False])
def test_finished_tool_call_is_sent_in_a_form_the_model_takes(uses_tools):
    reply = [ToolUse("x", "search_history", {"query": "a"}), ToolResult("x", "Found."), Text("So.")]
    snapshot = build.snapshot(build.chat("Look", reply, "Thanks"))
    request = context.assemble(snapshot, build.setup(Model(uses_tools=uses_tools))).request
    kinds = {block.part.type for turn in request.turns for block in turn.blocks}
    assert kinds == ({"text", "tool_use", "tool_result"} if uses_tools else {"text"})
    assert "Found." in build.text_of(request)


def test_model_that_cannot_read_a_file_gets_its_text_or_is_told():
    files = [
        File("1", "a.pdf", "application/pdf", "Rent is 900.", 3000),
        File("2", "b.png", "image/png", "", 900),
    ]
    setup = build.setup(Model(reads_images=False, reads_pdfs=False))
    assembly = context.assemble(build.snapshot(build.chat(files)), setup)
    _, pdf, image = build.texts(assembly.request)
    assert "Rent is 900." in pdf and "cannot read" in image
    assert assembly.manifest.sizes.recent < 100


def test_sections_label_all_that_was_sent():
    snapshot, setup = tidied("Which number opens the locker?"), build.setup()
    assembly = context.assemble(snapshot, setup)
    sections = context.sections(assembly.manifest, snapshot, setup)
    assert [text for name, _, text in sections if name != "tools"] == build.texts(assembly.request)
    assert [name for name, _, text in sections if LOCKER in text] == ["recall"]


def test_gauge_is_the_request_less_its_message_and_recall():
    gauge = context.measure(tidied(), build.setup())
    sizes = context.assemble(tidied("Hi"), build.setup(recall=False)).manifest.sizes
    assert gauge.sizes == replace(sizes, recent=sizes.recent - 3)
    assert (gauge.budget, gauge.soft) == (24_000, 16_800)


def test_dense_chat_has_a_lower_soft_threshold():
    code = "```py\n" + "total += step(1)\n" * 100 + "```"
    assert context.measure(build.snapshot(build.chat("Go", code)), build.setup()).soft < 14_000


def test_small_budget_is_tidied_early_enough_to_leave_recall_its_room():
    assert context.measure(tidied(), build.setup(budget=4096)).soft <= 4096 - 2400
