"""The other tests are only as strict as this server."""

import subprocess
import sys

import pytest

from chatapp.llm.errors import ModelError
from chatapp.llm.wire import to_wire
from compaction.messages import ToolResult, ToolUse
from tests.llm.asking import reply, request, spent, text, turn
from tests.loopback import rules

LONG = "Be brief. " * 300
USE, RESULT = ToolUse("1", "read_item", {}), ToolResult("1", "42")


def body(*turns, **fields):
    return to_wire(request(*turns, **fields), "claude-sonnet-5-6")


def with_thinking(earlier, signed_over):
    signature = rules.signature(body(signed_over), "Hm.")
    thought = {"type": "thinking", "thinking": "Hm.", "signature": signature}
    wire = body(earlier, turn("assistant", "Yes."), "Go on")
    wire["messages"][1]["content"].insert(0, thought)
    return wire


@pytest.mark.parametrize(
    ("wire", "rule"),
    [
        (body() | {"temperature": 0}, "temperature"),
        (body() | {"thinking": {"type": "enabled"}}, "thinking.type"),
        (body() | {"tool_choice": {"type": "any"}}, "forced"),
        (body("Hi", turn("assistant", "Sure")), "prefill"),
        (body(turn("assistant", "Hi"), "Hi"), "first message"),
        (body(" \n"), "blank"),
        (body(*[turn("user", "Hi", cache=True)] * 5), "at most 4"),
        (body(turn("user", RESULT)), "directly follow"),
        (body("Hi", turn("assistant", USE), turn("user", "Wait", RESULT)), "directly follow"),
        (body(schema={"type": "string", "maxLength": 3}), "maxLength"),
        (body(schema={"type": "array", "items": {"$ref": "#"}}), "recursive"),
        (with_thinking("A summary", signed_over="The turns"), "signature"),
    ],
)
def test_it_refuses_what_the_api_refuses(wire, rule):
    assert rule in rules.broken(wire, 1000)


def test_it_accepts_thinking_after_unchanged_turns():
    assert rules.broken(with_thinking("The turns", signed_over="The turns"), 1000) is None


def test_it_enforces_its_window(claude):
    claude.options.window = 100
    with pytest.raises(ModelError, match="too_long"):
        reply(request(LONG))


@pytest.mark.parametrize(("blocks", "hit"), [(20, True), (21, False)])
def test_its_cache_looks_twenty_blocks_back(claude, blocks, hit):
    reply(request(turn("user", LONG, cache=True)))
    later = request(turn("user", LONG, *["More."] * blocks, cache=True))
    assert bool(spent(reply(later)).usage.cache_read) == hit


def test_its_cache_misses_once_an_earlier_block_changes(claude):
    for system in ("One", "Two"):
        usage = spent(reply(request(turn("user", LONG, cache=True), system=system))).usage
    assert usage.cache_read == 0 < usage.cache_write


def test_it_runs_as_a_process(claude, settings):
    command = [sys.executable, "-m", "tests.loopback", "--reply-tokens", "300"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            settings.ANTHROPIC_BASE_URL = process.stdout.readline().strip()
            assert 300 <= len(text(reply()).split()) < 330
        finally:
            process.terminate()
