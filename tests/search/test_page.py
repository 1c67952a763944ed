from playwright.sync_api import expect

from chatapp.transcript.search import index
from chatapp.transcript.search.models import SearchEntry
from tests.chromium import PHONE, look

FILLER = "Water **bed {}** in the evening, when the sun is off the leaves and the soil has cooled."


def test_type_then_jump_to_a_tidied_message_and_come_back(ann, browse):
    said = ["The rhubarb crowns came from my aunt. 大黄是姑姑给的。"]
    ann.has_said(said + [FILLER.format(number) for number in range(99)])
    ann.do("tidy/")
    assert ann.at.compaction.value.verbatim_from > 0
    ann.do("options/", title="Garden beds and watering")
    page = browse(ann, "/search/")
    query = page.get_by_role("searchbox", name="Search your chats")
    query.fill("water bed")
    expect(page.locator(".snippet")).to_have_count(20)
    look(page, "search")
    page.locator(".snippet").last.scroll_into_view_if_needed()
    page.mouse.move(700, 600)
    page.mouse.wheel(0, 500)
    expect(page.locator(".snippet")).to_have_count(40)

    query.fill("")
    query.press_sequentially("rhubarb cro")
    expect(page.locator("#results mark")).to_have_text(["rhubarb crowns"])
    page.locator(".snippet").click()
    expect(page.locator(".message mark")).to_have_text("rhubarb crowns")
    expect(page.locator(".message mark")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#results mark")).to_have_text(["rhubarb crowns"])

    phone = browse(ann, "/search/?q=姑姑", viewport=PHONE, color_scheme="dark")
    expect(phone.locator("#results mark")).to_have_text("姑姑")
    look(phone, "search-phone")


def test_a_chat_in_use_is_indexed_in_the_background(ann, monkeypatch):
    monkeypatch.setattr(index, "_SLACK", 0)
    ann.say("Hello")
    assert SearchEntry.objects.count() == 2
