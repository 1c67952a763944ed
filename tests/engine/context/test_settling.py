import pytest

from compaction import context
from compaction.memory import Compaction
from compaction.messages import File, Text
from tests.engine import build


def code(name, body):
    return f"```py\ndef {name}(rows):\n" + f"    rows = {body}(rows, strict=True)\n" * 8 + "```"


def restored_text(transcript, setup):
    snapshot = build.snapshot(transcript)
    last = len(transcript.messages) - 2
    compaction = context.settle(Compaction(last, last - 1), snapshot, setup)
    transcript.add("user", "Thanks", build.START)
    request = context.assemble(build.snapshot(transcript, compaction), setup).request
    return [text for text in build.texts(request) if text.startswith("<tidy:restored")]


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize("keep", [6, 10])
def test_policy_sets_how_many_turns_stay_verbatim(keep, eager):
    snapshot = build.snapshot(build.chat(*build.turns(20)))
    assert (
        context.cut_point(snapshot, build.setup(keep_recent_turns=keep), eager=eager)
        == 40 - 2 * keep
    )


def test_long_turns_are_kept_within_their_share_but_the_last_always():
    snapshot = build.snapshot(build.chat(*build.turns(5, tokens=600)))
    assert context.cut_point(snapshot, build.setup(budget=8000)) == 6
    assert context.cut_point(snapshot, build.setup(budget=1000)) == 8


def test_three_turns_can_be_tidied_only_on_demand():
    snapshot = build.snapshot(build.chat(*build.turns(3)))
    assert context.cut_point(snapshot, build.setup()) == 0
    assert context.cut_point(snapshot, build.setup(), eager=True) == 2


def test_empty_chat_has_nothing_to_cut():
    assert context.cut_point(build.snapshot(build.chat()), build.setup(), eager=True) == 0


def test_settled_sizes_are_the_gauges():
    transcript, setup = build.chat(*build.turns(20)), build.setup()
    before = build.snapshot(transcript)
    settled = context.settle(Compaction(32, 31), before, setup)
    assert settled.tokens_before == context.measure(before, setup).sizes.total
    assert (
        settled.tokens_after
        == context.measure(build.snapshot(transcript, settled), setup).sizes.total
    )


def test_newest_version_of_the_code_in_hand_is_restored():
    transcript = build.chat(
        *("Parse it", code("parse_invoice", "validate")),
        *("Fix it", code("parse_invoice", "validate").replace("True", "False")),
        *("Draw it", "```js\n" + "canvas.paint(sprite, frame);\n" * 8 + "```"),
        *("Why does parse_invoice validate the rows?", "To be strict."),
    )
    [restored] = restored_text(transcript, build.setup())
    assert "strict=False" in restored


def test_restored_files_keep_to_their_number_and_size():
    files = [File(str(n), f"f{n}.txt", "text/plain", build.prose(700, n)) for n in range(7)]
    contents = [content for file in files for content in ([file, Text("Keep it.")], "Kept.")]
    question = "Compare " + " ".join(file.name for file in files)
    restored = restored_text(
        build.chat(*contents, question, "Alike."), build.setup(restored_item_tokens=300)
    )
    assert len(restored) == 5
    assert all("part-of=" in text and len(text.split()) < 310 for text in restored)
