import re

import pytest

from compaction import tools
from compaction.memory import Compaction
from compaction.messages import File, ToolResult, ToolUse
from compaction.tokens import count
from tests.engine import build

NOTES = File("1", "notes.txt", "text/plain", build.prose(5000))


def run(name, transcript, setup=None, room=None, **given):
    snapshot = build.snapshot(transcript, Compaction(len(transcript.messages) - 1))
    return tools.run(ToolUse("x", name, given), snapshot, setup or build.setup(), room=room)


def test_search_finds_a_tidied_passage_with_its_date_and_handle():
    transcript = build.chat("Hi", "The locker opens with 4417.", *build.turns(5), "Which was it?")
    result = run("search_history", transcript, query="locker")
    assert (
        result.text == "[2026-01-05, handle 2:0, offset 0] Assistant: The locker opens with 4417."
    )


def test_pages_add_up_to_the_item():
    transcript, offset, pages = build.chat([NOTES], "Kept.", "Read it"), 0, []
    while offset is not None:
        page, footer = run("read_item", transcript, handle="1:0", offset=offset).text.rsplit(
            "\n", 1
        )
        found = re.search(r"\d+", footer)
        offset, pages = found and int(found[0]), [*pages, page]
    assert "".join(pages) == NOTES.text
    assert len(pages) == 3


def test_result_takes_at_most_half_the_room_left():
    result = run("read_item", build.chat([NOTES], "Kept.", "Read it"), room=600, handle="1:0")
    assert 200 < count(result.text) <= 300


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("read_item", {}),
        ("read_item", {"handle": "99:0"}),
        ("read_item", {"handle": "1:7"}),
        ("read_item", {"handle": "1:0", "offset": -4}),
        ("read_item", {"handle": "1:0", "offset": "two"}),
        ("search_history", {"query": 4}),
        ("shell", {}),
    ],
)
def test_bad_call_is_an_error_for_the_model(name, given):
    assert run(name, build.chat([NOTES], "Kept.", "Read it"), **given).is_error


@pytest.mark.parametrize("cap", [{"offload_items": 2}, {"offload_megabytes": 0.01}])
def test_oldest_tool_output_is_evicted_and_a_persons_file_never(cap):
    reply = [ToolUse("x", "shell", {}), ToolResult("x", build.prose(600))]
    transcript = build.chat([NOTES], reply, "Again", reply, "Again", reply, "Read it")
    setup = build.setup(offload_tokens=500, **cap)
    handles = ["1:0", "2:1", "4:1", "6:1"]
    gone = [
        handle for handle in handles if run("read_item", transcript, setup, handle=handle).is_error
    ]
    assert gone == ["2:1"]
