import asyncio

import pytest
from playwright.sync_api import expect

from chatapp.llm import events, replies
from tests.chromium import box, button, look, opened, say, send
from tests.live import settle, small_talk
from tests.loopback import Fail, Hold, Reply, Think

HOSTILE = '<img src=x onerror="document.title=1"><b hx-get="/" hx-trigger="load">bold</b>'


def reply(page):
    return page.locator(".message.assistant").last


def test_a_reply_survives_a_reload_a_second_tab_and_a_dropped_socket(ann, browse, claude):
    holds = [Hold(), Hold()]
    claude.script(Reply("One.\n\n", holds[0], "Two.\n\n", holds[1], "Three."))
    page = opened(ann, browse)
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        " constructor(...given) { super(...given); window.socket = this } }"
    )
    send(page, "Count")
    expect(reply(page)).to_contain_text("One.")
    page.reload()
    other = browse(ann, page.url)
    holds[0].release()
    for tab in (page, other):
        expect(reply(tab).locator(".prose")).to_have_text("One. Two.")
    page.evaluate("socket.close()")
    holds[1].release()
    for tab in (page, other):
        expect(reply(tab).locator(".prose")).to_have_text("One. Two. Three.")
        expect(tab.locator(".message")).to_have_count(2)


def test_thinking_shows_and_stop_keeps_the_partial_text(ann, browse, claude):
    claude.script(Reply(Think(), thinking := Hold(), "Half of it", Hold()))
    page = browse(ann)
    send(page, "Go on")
    expect(reply(page)).to_contain_text("Thinking…")
    thinking.release()
    expect(reply(page)).to_contain_text("Half of it")
    send(page, "And another thing")
    expect(reply(page)).to_contain_text("Waiting")
    look(page, "writing")
    button(page, "Stop").click()
    stopped = page.locator(".message.stopped")
    expect(stopped).to_contain_text("Half of it")
    expect(stopped).to_contain_text("Stopped.")
    expect(button(page, "Stop")).to_be_hidden()
    assert claude.chats[1].last == "And another thing"


def test_a_failure_offers_retry_and_a_cut_reply_offers_continue(ann, browse, claude):
    claude.script(Fail("key"), Reply("The start", stop_reason="max_tokens"), "The end.")
    page = browse(ann)
    send(page, "Hello")
    expect(reply(page)).to_contain_text("refused the API key")
    look(page, "failed")
    button(page, "Retry").click()
    button(page, "Continue").click()
    expect(reply(page)).to_contain_text("The end.")
    expect(button(page, "Continue")).to_be_hidden()


@pytest.mark.parametrize("arrived", [False, True])
def test_what_was_typed_is_kept_when_sending_fails_and_is_sent_once(ann, browse, claude, arrived):
    page = opened(ann, browse)
    page.route("**/send/", lambda route: (arrived and route.fetch(), route.abort()), times=1)
    send(page, "Precious words")
    expect(page.locator("#toast")).to_contain_text("could not be reached")
    page.reload()
    expect(box(page)).to_have_value("Precious words")
    with page.expect_response("**/send/"):
        box(page).press("Enter")
    settle()
    assert [message.value.text for message in ann.messages[::2]] == ["Precious words"]


def test_enter_sends_but_not_with_shift_or_while_composing(ann, browse, claude):
    page = browse(ann)
    box(page).fill("你好")
    box(page).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box(page).press("Shift+Enter")
    expect(box(page)).to_have_value("你好\n")
    box(page).press("Enter")
    assert claude.wait_for(1).last.strip() == "你好"
    expect(box(page)).to_be_empty()


def test_markdown_is_rendered_and_markup_stays_text(ann, browse, claude):
    claude.script(
        f"{HOSTILE}\n\n```python\nprint('hi')\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        "It costs $5 and $10, and $x^2$ is maths. ![a cat](http://127.0.0.1:9/cat.png)"
    )
    claude.script(Fail("key"), to="title")
    page = browse(ann, permissions=["clipboard-read", "clipboard-write"])
    say(page, HOSTILE)
    for place in (".bubble", ".prose"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    expect(page.locator("#title")).to_contain_text("<img src=x")
    expect(page.locator("#transcript img, #chats img, b")).to_have_count(0)
    expect(reply(page).locator("table, math")).to_have_count(2)
    expect(reply(page)).to_contain_text("It costs $5 and $10")
    button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "print('hi')"
    look(page, "markdown")


def test_a_finished_reply_is_announced_once(ann, browse, claude):
    claude.script(Reply("Some ", hold := Hold(), "words."))
    page = opened(ann, browse)
    page.evaluate(
        "window.said = []; new MutationObserver(() => said.push(announcer.textContent))"
        ".observe(announcer, {childList: true})"
    )
    send(page, "Hello")
    expect(reply(page)).to_contain_text("Some")
    hold.release()
    button(page, "Good reply").click()
    expect(button(page, "Good reply")).to_have_attribute("aria-pressed", "true")
    expect(button(page, "Good reply")).to_be_focused()
    assert page.evaluate("said") == ["Some words."]


def test_scrolling_up_during_a_reply_is_respected(ann, browse, claude):
    claude.script(Reply("Start.\n\n", hold := Hold(), "More.\n\n" * 30, "End."))
    page = opened(ann, browse, small_talk(10))
    send(page, "Go")
    expect(page.get_by_text("Start.")).to_be_in_viewport()
    reading = page.locator(".message").nth(8)
    reading.scroll_into_view_if_needed()
    expect(button(page, "Go to the newest")).to_be_visible()
    place = reading.bounding_box()["y"]
    hold.release()
    expect(page.locator(".message[aria-busy]")).to_have_count(0)
    assert reading.bounding_box()["y"] == pytest.approx(place, abs=1)
    button(page, "Go to the newest").click()
    expect(reply(page).get_by_text("End.")).to_be_in_viewport()


def test_a_long_chat_opens_on_the_newest_and_loads_older_with_no_jump(ann, browse):
    page = opened(ann, browse, small_talk(100))
    expect(page.get_by_text("Question 99:")).to_be_in_viewport()
    # The first page is short, and here does not fill the window, so the next follows by itself.
    expect(page.locator(".message")).to_have_count(40)
    held = []
    page.route("**/transcript/*", lambda route: held.append(route), times=1)
    with page.expect_request("**/transcript/*"):
        page.evaluate("scroller.scrollTop = 0")
    top = page.get_by_text("Question 80:")
    place = top.bounding_box()["y"]
    held[0].continue_()
    expect(page.locator(".message")).to_have_count(70)
    assert top.bounding_box()["y"] == pytest.approx(place, abs=1)


def test_the_trial_models_download_shows_its_progress(ann, browse, monkeypatch):
    async def downloading(*args, **kwargs):
        yield events.Loading(0.42)
        await asyncio.Event().wait()

    monkeypatch.setattr(replies, "stream", downloading)
    page = opened(ann, browse)
    send(page, "Hello")
    expect(page.get_by_text("Downloading the trial model: 42%")).to_be_visible()
    button(page, "Stop").click()


def test_a_refusal_stays_text_and_stop_leaves_the_draft_at_home(ann, browse, claude):
    claude.script(Reply("Half of it", Hold()))
    quoted = '<b hx-swap-oob="innerHTML:#title">Taken</b>'
    page = opened(ann, browse)
    send(page, "Go on")
    expect(reply(page)).to_contain_text("Half of it")
    box(page).fill("Not sent yet")
    page.route("**/stop/", lambda route: route.fulfill(status=422, body=quoted))
    with page.expect_request("**/stop/") as stop:
        button(page, "Stop").click()
    expect(page.locator("#toast")).to_have_text(quoted)
    expect(page.locator("#title")).not_to_have_text("Taken")
    assert not stop.value.post_data
