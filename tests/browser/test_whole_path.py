import re

from playwright.sync_api import expect

from tests.chromium import button, look, say
from tests.live import set_policy

FILLER = "Tell me more about topic number {}."


def test_chat_until_a_tidy_then_open_the_marker_and_restart(ann, browse, claude):
    set_policy(budget=3000, pinned_prompt="Use metric units.")
    claude.options.reply_tokens = 150
    page = browse(ann)
    look(page, "new-chat")
    say(page, "I am planning a garden.", "I'm allergic to peanuts.", "The budget is 400 euros.")
    marker = page.locator("details", has_text="I tidied our conversation")
    for turn in range(15):
        say(page, FILLER.format(turn))
        if ann.user.chats.get().compactions.exists():
            break
    expect(marker).to_be_in_viewport()

    marker.locator("summary").click()
    expect(marker).to_contain_text("had grown long")
    expect(marker.locator(".kept")).to_contain_text("peanuts")
    expect(marker).to_contain_text(re.compile(r"[\d,]+ tokens before, [\d,]+ after"))
    summary_line = marker.locator("dd").first.inner_text()
    look(page, "marker")

    say(page, "What next?")
    sent = claude.chats[-1]
    assert sent.system.count("Use metric units.") == 1
    assert "peanuts" in sent.text and summary_line in sent.text
    assert len(sent.messages) < 2 * len(claude.chats) - 3
    assert sent.last == "What next?"
    expect(page.locator(".message.user")).to_have_count(len(claude.chats))

    old = page.url
    button(marker, "Restart keeping facts").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("checkbox", name="peanuts")).to_be_checked()
    dialog.get_by_role("checkbox", name="400").uncheck()
    look(page, "restart-dialog")
    button(dialog, "Start new chat").click()

    expect(page.locator(".inherited")).to_contain_text("peanuts")
    assert old.endswith(page.locator(".inherited a").get_attribute("href"))
    say(page, "Where were we?")
    look(page, "restarted")
    sent = claude.chats[-1]
    assert "peanuts" in sent.text
    assert "400" not in sent.text and "topic number" not in sent.text
