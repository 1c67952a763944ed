import io
import socket

import pytest
from PIL import Image

from chatapp.llm import catalog, rounds
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Finished, Thinking, Used
from compaction.messages import File, ToolResult, ToolUse
from tests.llm.asking import SEARCH, reply, request, spent, start, text, turn, until
from tests.loopback import Cut, End, Fail, Hold, Reply, Think, Use


def problem(asked=None):
    with pytest.raises(ModelError) as caught:
        reply(asked)
    return caught.value.problem


def test_a_reply_streams_its_text_and_finishes(claude):
    claude.script(Reply(Think("Private."), "你好, dear world."))
    events = reply()
    assert text(events) == "你好, dear world."
    assert Thinking() in events
    assert events[-1] == Finished("end_turn")
    assert spent(events).usage.output == claude.chats[0].usage["output_tokens"]


@pytest.mark.parametrize("reason", ["max_tokens", "model_context_window_exceeded"])
def test_a_reply_that_ran_out_of_room_can_be_continued(claude, reason):
    claude.script(Reply("So far", stop_reason=reason))
    assert reply()[-1] == Finished("max_tokens")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Fail("key"), Problem.KEY_REFUSED),
        (Fail("rate_limit"), Problem.RATE_LIMIT),
        (Fail("rate_limit", retry_after=3600), Problem.RATE_LIMIT),
        (Fail("spend_cap", retry_after=0.01), Problem.SPEND_CAP),
        (Fail("overloaded"), Problem.OVERLOADED),
        (Fail("too_long"), Problem.TOO_LONG),
        (Fail("too_large"), Problem.TOO_LONG),
        (Fail("not_found"), Problem.UNKNOWN_MODEL),
        (Fail("api"), Problem.UNKNOWN),
        (Reply("Half", Fail("overloaded")), Problem.OVERLOADED),
        (Reply("Half", Cut()), Problem.CUT),
        (Reply("Half", End()), Problem.CUT),
        (Reply("Half", stop_reason="refusal"), Problem.REFUSAL),
        (Reply(" \n"), Problem.EMPTY),
        (Reply(Think(), stop_reason="max_tokens"), Problem.EMPTY),
    ],
)
def test_a_failure_is_named_and_not_retried_in_vain(claude, answer, expected):
    claude.script(answer)
    assert problem() == expected
    assert len(claude.chats) == 1


def test_what_came_before_a_cut_is_delivered(claude):
    claude.script(Reply("Half of it", Cut()))
    assert start(into=(events := [])).exception().problem == Problem.CUT
    assert text(events) == "Half of it"


def test_random_faults_are_all_named(claude):
    claude.options.fault_rate, claude.options.stall_seconds = 1, 0.1
    failures = [each.exception() for each in [start(into=[]) for _ in range(100)]]
    expected = {"rate_limit", "overloaded", "key_refused", "spend_cap", "refusal", "cut"}
    assert {failure.problem for failure in failures} == expected


def test_a_passing_failure_is_retried_twice(claude):
    busy = Fail("overloaded", retry_after=0.01)
    claude.script(busy, busy, "Here.", busy, busy, busy)
    assert text(reply()) == "Here."
    assert problem() == Problem.OVERLOADED


def test_a_server_that_is_down_is_unreachable(claude, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.ANTHROPIC_BASE_URL = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        assert problem() == Problem.UNREACHABLE


def test_a_malformed_address_is_unreachable(settings):
    settings.ANTHROPIC_BASE_URL = "http://127.0.0.1:port"
    assert problem() == Problem.UNREACHABLE


def test_a_stall_ends_the_reply_and_its_connection(claude, monkeypatch):
    monkeypatch.setattr(rounds, "STALL_SECONDS", 0.5)
    claude.script(Reply("Half", Hold()))
    assert problem() == Problem.STALLED
    assert claude.chats[0].dropped.wait(10)


def test_silent_thinking_is_no_stall(claude, monkeypatch):
    monkeypatch.setattr(rounds, "STALL_SECONDS", 0.5)
    claude.script(Reply(Think(), Hold(0.8), "Done."))
    assert text(reply()) == "Done."


def test_a_stopped_reply_hangs_up_and_is_still_billed(claude):
    claude.script(Reply("word " * 200 + "end", Hold()))
    writing = start(into=(events := []))
    until(lambda: text(events).endswith("end"))
    writing.cancel()
    assert claude.chats[0].dropped.wait(10)
    assert spent(events).usage.input == claude.chats[0].tokens
    assert 200 <= spent(events).usage.output <= 400


def test_the_cached_part_of_a_request_counts_toward_its_size(claude):
    asked = request(system="Be brief. " * 300, cache_prefix=True)
    first, second = spent(reply(asked)), spent(reply(asked))
    assert second.usage.cache_read == first.usage.cache_write > 0
    assert second.first_context == first.first_context == claude.chats[1].tokens


def test_a_tool_result_goes_back_with_the_thinking_before_it(claude):
    claude.script(Reply(Think(), "\n", Use("search_history", query="budget")), "It was 650.")
    events = reply(request(tools=(SEARCH,)))
    [used] = [event for event in events if isinstance(event, Used)]
    first, second = claude.chats
    assert used.use.input == {"query": "budget"}
    assert second.last == used.result.text
    assert [block["type"] for block in second.messages[1]["content"]] == ["thinking", "tool_use"]
    assert spent(events).first_context == first.tokens
    assert spent(events).usage.context == first.tokens + second.tokens


def test_the_last_round_must_answer_without_tools(claude):
    claude.respond(lambda _: Reply("Looking.", Use("search_history"), Use("search_history")))
    events = reply(request(tools=(SEARCH,)), tool_rounds=2)
    assert [each.body.get("tool_choice") for each in claude.chats] == [None, None, {"type": "none"}]
    assert sum(isinstance(event, Used) for event in events) == 4
    assert events[-1] == Finished("end_turn")


def test_a_server_without_tools_is_offered_them_once(claude):
    claude.options.lacks = {"tools"}
    earlier = turn("assistant", ToolUse("1", "read_item", {})), turn("user", ToolResult("1", "42"))
    asked = request("Hello", *earlier, tools=(SEARCH,))
    assert text(reply(asked)) and text(reply(asked))
    assert ["tools" in each.body for each in claude.chats] == [True, False, False]
    assert "42" in claude.chats[-1].last
    assert not catalog.model().uses_tools


def test_an_image_is_sent_as_its_bytes(claude):
    Image.new("RGB", (280, 280)).save(png := io.BytesIO(), "PNG")
    asked = request(turn("user", File("1", "a.png", "image/png", media_tokens=100)))
    assert spent(reply(asked, load=lambda file: png.getvalue())).first_context == 100


def test_three_hundred_replies_stream_at_once(claude):
    hold = Hold()
    claude.respond(lambda _: Reply("One ", hold, "two."))
    writing = [start(into=[]) for _ in range(300)]
    claude.wait_for(300)
    hold.release()
    assert [each.exception() for each in writing] == [None] * 300


def test_a_server_needs_no_key_and_gets_no_other_credential(claude, settings, monkeypatch):
    settings.ANTHROPIC_API_KEY = ""
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "meant-for-another-program")
    assert text(reply())
    assert "another-program" not in str(claude.chats[0].headers)


def test_what_a_server_quotes_is_not_logged(claude, caplog):
    claude.script(Fail("bad_request", "Cannot read 'my secret plan'"))
    with pytest.raises(ModelError) as caught:
        reply()
    assert "400" in caplog.text
    assert "secret" not in caplog.text + repr(caught.value)
