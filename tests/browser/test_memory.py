import re

import pytest
from playwright.sync_api import expect

from chatapp.memory import indexing
from tests import summaries
from tests.chromium import PHONE, WIDE, box, button, look, opened, say, send
from tests.live import set_policy, settle, small_talk
from tests.loopback import Fail, Hold, Reply

PEANUTS = "I'm allergic to peanuts."
STORY = [*small_talk(1), f"Before I forget. {PEANUTS}", "Noted.", *small_talk(8, start=1)]


def marker(page):
    return page.locator("details", has_text="I tidied our conversation").last


def panel(page):
    return page.get_by_role("complementary", name="Memory")


def dialog(page):
    return page.get_by_role("dialog")


def submit(page, name):
    button(dialog(page), name).click()
    expect(dialog(page)).to_be_hidden()
    settle()


@pytest.fixture
def page(ann, browse, claude):
    """A chat that has been tidied once, with its marker open."""
    allergy = summaries.fact("allergy", "peanuts", PEANUTS, "constraint")
    claude.script(summaries.reply(["They asked about otters."], [allergy]), to="summary")
    page = opened(ann, browse, STORY)
    button(page, "Tidy now").click()
    marker(page).locator("summary").click()
    settle()
    return page


@pytest.fixture
def next_request(claude):
    def ask(page, text="Carry on."):
        say(page, text)
        return claude.chats[-1].text

    return ask


def test_tidying_shows_quietly_and_a_failure_is_no_marker(ann, browse, claude):
    claude.script(Reply(hold := Hold(), "not a summary"), to="summary")
    claude.respond(lambda request: Fail("key") if request.kind == "summary" else None)
    page = opened(ann, browse, STORY)
    button(page, "Tidy now").click()
    expect(page.get_by_text("Tidying in the background")).to_be_in_viewport()
    hold.release()
    expect(page.get_by_text("I could not tidy this time")).to_be_in_viewport()
    expect(marker(page)).to_have_count(0)
    look(page, "tidy-failed")


def test_the_marker_says_when_corrections_caused_it(ann, browse):
    page = opened(ann, browse, small_talk(8))
    say(page, "No, that's wrong. I asked about kilns.", "That's not what I meant. Try again.")
    marker(page).locator("summary").click()
    expect(marker(page)).to_contain_text("You corrected me twice, so I re-read our conversation")


def test_a_fact_links_to_its_words_thousands_of_messages_up(ann, browse, claude):
    allergy = summaries.fact("allergy", "peanuts", PEANUTS, "constraint")
    claude.script(summaries.reply(facts=[allergy]), to="summary")
    ann.has_said([*STORY, *["Go on.", "Very well."] * 1500])
    ann.do("tidy/")
    page = browse(ann, f"/c/{ann.chat_id}/")
    marker(page).locator("summary").click()
    marker(page).get_by_role("link", name="Where this was said").click()
    expect(page.locator("mark")).to_have_text(PEANUTS)
    expect(page.locator("mark")).to_be_in_viewport()
    look(page, "source")
    send(page, "Back to today.")
    expect(page.locator(".bubble", has_text="Back to today.")).to_be_in_viewport()


def test_undo_then_redo_with_a_focus(page, next_request, claude):
    expect(page.locator(".message.tidied").first).to_be_attached()
    button(marker(page), "Undo").click()
    expect(page.get_by_text("You undid a tidy here.")).to_be_visible()
    expect(page.locator(".message.tidied")).to_have_count(0)
    sent = next_request(page)
    assert STORY[1] in sent and "They asked about otters." not in sent

    claude.respond(lambda r: summaries.reply(["All about kilns."]) if r.kind == "summary" else None)
    button(page, "Redo with a focus").click()
    dialog(page).get_by_role("textbox").fill("keep the kilns")
    submit(page, "Tidy again")
    expect(marker(page)).to_contain_text("keep the kilns")
    assert "keep the kilns" in claude.summaries[-1].text
    assert "All about kilns." in next_request(page)


def test_an_edited_summary_is_sent_and_survives_the_next_tidy(page, next_request, claude):
    button(marker(page), "Edit summary").click()
    dialog(page).get_by_role("textbox").first.fill("They asked about <b>beavers</b>.")
    look(page, "edit-summary")
    submit(page, "Save")
    expect(marker(page).get_by_text("They asked about <b>beavers</b>.")).to_be_visible()
    expect(page.locator(".marker")).to_have_count(1)
    claude.options.reply_tokens = 200
    say(page, "One.", "Two.", "Three.")
    button(page, "Tidy now").click()
    expect(page.locator(".marker")).to_have_count(2)
    sent = next_request(page)
    assert "They asked about <b>beavers</b>." in sent and "asked about otters" not in sent


def test_a_fact_can_be_added_edited_and_pinned(page, next_request):
    panel(page).get_by_role("textbox").fill("My cat is called <i>Miso</i>")
    button(panel(page), "Add").click()
    expect(panel(page).get_by_text("<i>Miso</i>")).to_be_visible()

    allergy = panel(page).get_by_role("listitem").filter(has_text="Allergy")
    button(allergy, "Edit fact").click()
    dialog(page).get_by_role("textbox", name="Fact").fill("cashews")
    submit(page, "Save")
    expect(allergy).to_contain_text("cashews")
    button(allergy, "Pin fact").click()
    expect(button(allergy, "Pin fact")).to_have_attribute("aria-pressed", "true")
    sent = next_request(page)
    assert "<i>Miso</i>" in sent and "cashews" in sent and "peanuts" not in sent

    button(allergy, "Edit fact").click()
    expect(dialog(page).locator("s")).to_have_text("peanuts")
    look(page, "edit-fact")


def test_a_turn_leaves_the_facts_in_place_and_a_redrawn_button_still_gets_its_answer(page):
    edit = button(panel(page), "Edit fact").first.element_handle()
    sizes = panel(page).inner_text()
    say(page, "Carry on.")
    expect(panel(page)).not_to_have_text(sizes, use_inner_text=True)
    assert edit.evaluate("button => button.isConnected")
    edit.evaluate("button => { button.click(); button.remove(); }")
    expect(dialog(page).get_by_role("textbox", name="Fact")).to_be_visible()


def test_forget_acts_at_once_and_can_be_undone(page, next_request):
    button(panel(page), "Forget").click()
    expect(panel(page)).not_to_contain_text("peanuts")
    expect(marker(page)).not_to_contain_text("peanuts")
    expect(page.locator(".bubble", has_text=PEANUTS)).to_be_attached()
    look(page, "forgotten")
    page.locator("#toast p").hover()
    assert "peanuts" not in next_request(page, "What am I allergic to?")
    button(page.locator("#toast"), "Undo").click()
    expect(panel(page)).to_contain_text("peanuts")
    assert "peanuts" in next_request(page)


def test_a_pinned_message_is_sent_word_for_word(page, next_request):
    assert STORY[5] not in next_request(page)
    button(page.locator(".message").nth(5), "Pin word for word").click()
    expect(panel(page).get_by_role("link", name=STORY[5][:30])).to_be_visible()
    assert STORY[5] in next_request(page)


def test_the_gauge_shows_what_the_next_request_holds(page, next_request, ann):
    expect(panel(page)).to_contain_text("peanuts")
    shown = panel(page).locator(".gauge dd").all_inner_texts()
    tools, pinned, facts, summary = (int(number.replace(",", "")) for number in shown[:4])
    next_request(page)
    sizes = ann.chat.leaf.manifest.value.sizes
    assert (tools, pinned, facts, summary) == (
        sizes.tools,
        sizes.pinned,
        sizes.facts,
        sizes.summary,
    )


def test_what_i_saw_is_the_request_and_recall_links_to_its_messages(ann, browse, claude):
    tortoise = "The tortoise next door is called Archibald."
    ann.has_said([*small_talk(1), "Any news?", tortoise, *small_talk(12, start=1)])
    indexing.index_chat(str(ann.chat_id))
    ann.do("tidy/")
    page = browse(ann, f"/c/{ann.chat_id}/")
    say(page, "What did you say earlier that the tortoise was called?")
    reply = page.locator(".message").last
    expect(reply.locator(f".recalled a[data-jump=m{ann.messages[3].pk}]")).to_be_visible()
    button(reply, "What I saw").click()
    expect(dialog(page)).to_contain_text(tortoise)
    shown = dialog(page).locator(".seen:not(:has(.part-tools)) pre").all_text_contents()
    assert "\n\n".join(shown) == claude.chats[-1].text
    look(page, "seen")


def test_a_fact_can_be_remembered_in_all_chats_and_managed_on_one_page(page, next_request):
    button(panel(page), "Remember in all my chats").click()
    expect(button(panel(page), "Remember in all my chats")).to_have_attribute(
        "aria-pressed", "true"
    )
    page.goto("/memory/")
    page.get_by_role("textbox", name="Fact").fill("walnuts")
    button(page, "Save").click()
    look(page, "everywhere")
    page.goto("/")
    assert "walnuts" in next_request(page)
    page.goto("/memory/")
    button(page, "Remove").click()
    page.goto("/")
    assert "walnuts" not in next_request(page)


def test_the_pinned_prompt_has_three_layers(ann, browse, claude):
    set_policy(pinned_prompt="From the operator.")
    page = browse(ann, "/memory/")
    page.get_by_label("Your instructions").fill("From Ann.")
    button(page, "Save instructions").click()
    page = opened(ann, browse)
    button(page, "Instructions for this chat").click()
    dialog(page).get_by_role("textbox").fill("For this chat.")
    look(page, "instructions")
    submit(page, "Save")
    say(page, "Hello")
    assert "From the operator.\n\nFrom Ann.\n\nFor this chat." in claude.chats[0].system


def test_commands_complete_and_are_never_sent_but_a_path_is(ann, browse, claude):
    page = opened(ann, browse, STORY)
    box(page).fill("/re")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    look(page, "commands")
    box(page).press("Tab")
    box(page).press_sequentially("I live in Leeds")
    box(page).press("Enter")
    expect(panel(page)).to_contain_text("Leeds")
    send(page, "/compact keep the otters")
    expect(marker(page)).to_contain_text("keep the otters")
    send(page, "/restart")
    expect(dialog(page)).to_contain_text("Leeds")
    page.keyboard.press("Escape")
    assert not claude.chats
    say(page, "/etc/hosts looks wrong")
    assert claude.chats[0].last == "/etc/hosts looks wrong" and "Leeds" in claude.chats[0].text


def test_editing_makes_a_branch_and_memory_follows_the_arrows(page, next_request):
    button(page.locator(".message").nth(2), "Edit").click()
    dialog(page).get_by_role("textbox").fill("I can eat anything.")
    submit(page, "Ask again")
    expect(page.locator(".message")).to_have_count(4)
    expect(page.locator(".versions")).to_contain_text("2 / 2")
    expect(panel(page)).not_to_contain_text("peanuts")
    assert "peanuts" not in next_request(page)

    button(page, "Previous version").click()
    expect(button(page, "Previous version")).to_be_focused()
    expect(panel(page)).to_contain_text("peanuts")
    assert "peanuts" in next_request(page)


def test_deleting_a_message_takes_its_facts_with_it(page, next_request):
    button(page.locator(".message").nth(2), "Delete").click()
    expect(dialog(page)).to_contain_text("remember in all your chats")
    submit(page, "Delete for good")
    expect(page.locator("body")).not_to_contain_text("peanuts")
    assert "peanuts" not in next_request(page, "What am I allergic to?")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("viewport", [WIDE, PHONE], ids=["wide", "phone"])
def test_the_example_shows_real_markers_and_facts(ann, browse, claude, viewport, scheme):
    name = f"{viewport['width']}-{scheme}"
    page = browse(ann, viewport=viewport, color_scheme=scheme)
    look(page, f"welcome-{name}")
    button(page, "See an example chat").click()
    expect(page.get_by_text("This is an example.")).to_be_attached()
    marker(page).locator("summary").click()
    expect(marker(page)).to_contain_text(re.compile(r"1,300 euros\s+changed"))
    look(page, f"example-{name}")
    if viewport is PHONE:
        button(page, "Memory").click()
    expect(panel(page).get_by_text("shellfish")).to_be_visible()
    look(page, f"panel-{name}")
    assert not claude.requests
    assert page.evaluate("scroller.scrollWidth <= scroller.clientWidth")
