import base64

from playwright.sync_api import expect

from chatapp.transcript import attachments
from chatapp.transcript.models import Chat
from tests.chromium import PHONE, box, button, look, opened, say
from tests.files import picture

HAND_OVER = """([type, name, data]) => {
    const carried = new DataTransfer();
    carried.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    const Kind = type === "drop" ? DragEvent : ClipboardEvent;
    const given = { dataTransfer: carried, clipboardData: carried, bubbles: true };
    message.dispatchEvent(new Kind(type, given));
}"""


def choose(page, name, data):
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def option(page, name):
    button(page, "Chat options").click()
    button(page.get_by_role("dialog"), name).click()


def test_files_come_by_button_drop_and_paste_and_survive_a_reload(ann, browse, claude):
    page = browse(ann)
    choose(page, "<b>notes.TXT", b"\xef\xbb\xbfBuy milk\r\n")
    for way, name, data in [("drop", "app.log", b"disk full"), ("paste", "shot.png", picture())]:
        page.evaluate(HAND_OVER, [way, name, base64.b64encode(data).decode()])
    choose(page, "mistake.txt", b"Not this one")
    button(page, "Remove mistake.txt").click()
    expect(page.locator("#attached .file")).to_have_count(3)
    box(page).fill("A draft")
    page.reload()
    expect(box(page)).to_have_value("A draft")
    look(page, "attached")

    say(page, "Read these")
    sent = claude.chats[0]
    assert "Buy milk" in sent.text and "disk full" in sent.text and "Not this" not in sent.text
    assert "image" in [block["type"] for block in sent.messages[-1]["content"]]
    expect(page.locator(".message.user .file", has_text="<b>notes.TXT")).to_be_visible()
    page.reload()
    expect(box(page)).to_be_empty()
    expect(page.locator("#attached .file")).to_have_count(0)


def test_a_paste_beyond_the_window_becomes_a_file_and_is_answered(ann, browse, claude):
    page = browse(ann, permissions=["clipboard-read", "clipboard-write"])
    log = "".join(f"{line} disk {line * 7919 % 10007} is full\n" for line in range(60_000))
    for text in ("Why? ", log):
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        box(page).press("ControlOrMeta+V")
    expect(page.locator("#attached a.file")).to_contain_text("Pasted text.txt")
    expect(box(page)).to_have_value("Why? ")
    say(page, "Why?")
    assert log[:100] in claude.chats[0].text
    assert ann.user.attachments.get().file.read() == log.encode()


def test_a_file_that_cannot_be_taken_is_refused_and_the_draft_stays(ann, browse):
    page = browse(ann)
    box(page).fill("A draft")
    choose(page, "huge.log", b"x" * (attachments.MAX_BYTES + 1))
    expect(page.locator("#toast")).to_contain_text("huge.log is larger than the limit of 20.0 MB")
    choose(page, "sheet.xlsx", b"PK\0\xff")
    expect(page.locator("#toast")).to_contain_text("sheet.xlsx: This is not UTF-8 text")
    expect(box(page)).to_have_value("A draft")


def test_a_chat_is_titled_renamed_pinned_archived_and_deleted(ann, browse, claude):
    claude.script("Garden plans", to="title")
    page = browse(ann)
    say(page, "Help me with my garden")
    listed = page.locator("#chats a")
    expect(listed).to_have_text(["Garden plans"])
    Chat.objects.create(owner=ann.user, title="Newer")

    button(page, "Chat options").click()
    page.get_by_label("Title").fill("Roses")
    look(page, "options")
    page.keyboard.press("Enter")
    expect(listed).to_have_text(["Newer", "Roses"])
    expect(page).to_have_title("Roses · Tidy Chat")
    expect(button(page, "Chat options")).to_be_focused()
    option(page, "Pin")
    expect(listed).to_have_text(["Roses", "Newer"])
    option(page, "Archive")
    expect(listed).to_have_text(["Newer"])

    page.goto("/chats/?archived")
    look(page, "archived")
    page.get_by_role("link", name="Roses").click()
    option(page, "Delete")
    button(page, "Delete for good").click()
    # The answer and the closing socket both lead home, and one may cut the other short.
    expect(page).to_have_url("/")
    assert [chat.title for chat in Chat.objects.all()] == ["Newer"]


def test_the_chat_list_loads_more_as_it_is_scrolled(ann, browse):
    Chat.objects.bulk_create(Chat(owner=ann.user, title=f"Chat {n}") for n in range(60))
    page = browse(ann, viewport=PHONE)
    button(page, "Chats").click()
    expect(page.locator("#chats a")).to_have_count(40)
    look(page, "sidebar-phone")
    page.locator("#chats li").last.scroll_into_view_if_needed()
    expect(page.locator("#chats a")).to_have_count(60)
    page.keyboard.press("Escape")
    expect(button(page, "Chats")).to_be_focused()


def test_the_picked_model_answers_and_stays_picked(ann, browse, claude):
    page = browse(ann)
    page.get_by_label("Model").select_option("claude-opus-5-6")
    say(page, "Hello")
    page.reload()
    expect(page.get_by_label("Model")).to_have_value("claude-opus-5-6")
    assert claude.chats[0].model == "claude-opus-5-6"


def test_language_and_times_follow_the_browser(ann, browse):
    page = opened(ann, browse, ["你好", "你好！"], locale="zh-CN", timezone_id="Asia/Shanghai")
    ann.chat.messages.update(created_at="2026-03-01T20:30:00Z")
    page.reload()
    expect(page.locator(".message time").first).to_have_text("2026年3月2日 04:30")
    page.get_by_role("textbox", name="消息", exact=True).fill("再见")
    button(page, "发送").click()
    expect(button(page.locator(".message").nth(3), "重新生成")).to_be_visible()
    look(page, "chinese")


def test_a_whole_turn_and_a_forget_need_no_mouse(ann, browse):
    page = browse(ann)
    page.keyboard.type("/remember I cycle to work")
    page.keyboard.press("Enter")
    expect(button(page, "Forget")).to_be_visible()
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Forget":
            break
    page.keyboard.press("Enter")
    expect(button(page, "Undo")).to_be_focused()
    expect(button(page, "Forget")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(button(page, "Forget")).to_be_visible()
