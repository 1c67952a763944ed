import base64
import json
from datetime import UTC, datetime

import pytest

from chatapp.jobs.models import Job
from chatapp.transcript import attachments
from tests.transfer.samples import on_show, path_to, paths, picture, sample, zipped


def test_chatgpt_keeps_branches_and_dates_and_drops_its_workings(cy, bring):
    report = bring(cy, sample("chatgpt.json"))
    chat = cy.user.chats.get(title="Trains to Bergen")
    start = [
        "How long is the train to Bergen?",
        "From Oslo, seven hours. ([Vy](https://vy.example/))",
    ]
    asked = "[image.png, not imported]\n\nWhich side has the view?"
    assert on_show(chat) == [*start, asked, "Sit on the left."]
    other = chat.messages.get(external_id="a2b")
    assert path_to(chat, other) == [*start, "Is there a night train?", "Yes, at 23:00."]
    assert chat.messages.count() == 6 and (report.new, report.failed) == (2, 0)
    assert chat.leaf.created_at == datetime(2024, 5, 1, 8, 1, 10, tzinfo=UTC)
    assert chat.updated_at == other.created_at == datetime(2024, 5, 1, 8, 2, tzinfo=UTC)
    assert on_show(cy.user.chats.get(title="写一首短诗"))[1] == "**诗**\n\n```\n山高月小\n```"


def test_a_split_chatgpt_zip_comes_in_with_its_pictures(cy, bring):
    first, second = json.loads(sample("chatgpt.json"))
    entries = {
        "Export/conversations-000.json": json.dumps([first]),
        "Export/CONVERSATIONS-001.JSON": json.dumps(second),
        "Export/file-Map123-map.png": picture(),
        "Export/user.json": '{"email": "cy@example.com"}',
        "__MACOSX/Export/._conversations-000.json": b"\0\5\26\7",
    }
    report = bring(cy, zipped(entries))
    assert (report.new, report.problems) == (2, [])
    message = cy.user.chats.get(title="Trains to Bergen").messages.get(external_id="u2")
    assert attachments.load(message.chat, message.value.parts[0]).startswith(b"\x89PNG")


def test_claude_keeps_the_persons_words_files_and_artifacts(cy, bring):
    report = bring(cy, sample("claude.json"))
    chat = cy.user.chats.get(title="Sourdough")
    assert on_show(chat) == [
        "[loaf.jpg, not imported]\n\nWhy is my loaf flat?",
        "Are you there?",
        "Too wet.\n\n**Water**\n\n```python\nprint(500 * 0.7)\n```",
    ]
    recipe = chat.messages.get(depth=0).value.parts[0]
    assert recipe.name == "recipe.pdf.txt"
    assert attachments.load(chat, recipe).decode() == recipe.text == "500 g flour, 450 g water"
    cat = cy.user.chats.get(title="Naming a cat")
    assert on_show(cat) == ["Name my cat.", "Pickle."] and len(cat.versions(cat.leaf)) == 2
    assert report.summary == "2 chats imported. 1 was empty."


@pytest.mark.parametrize("shape", ["wrapped", "unwrapped", "one a line"])
def test_open_webui_follows_parents_and_finds_each_reply(cy, bring, shape):
    (record,) = json.loads(sample("open-webui.json"))
    bring(cy, {"wrapped": [record], "unwrapped": [record["chat"]], "one a line": record}[shape])
    asked = "How hot for sencha?"
    assert paths(cy) == {"Green tea": [[asked], [asked, "70 °C."], [asked, "About 75 °C."]]}
    chat = cy.user.chats.get()
    assert on_show(chat)[1] == "70 °C."
    assert (chat.leaf.created_at - chat.created_at).total_seconds() == 5
    assert chat.attachments.get().text == "First flush"


def test_an_old_open_webui_chat_comes_in_with_its_inline_picture(cy, bring):
    url = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    said = {"role": "user", "content": "What is it?", "files": [{"type": "image", "url": url}]}
    bring(cy, [{"chat": {"messages": [said, {"role": "assistant", "content": "Noise."}]}}])
    chat = cy.user.chats.get()
    assert on_show(chat) == ["What is it?", "Noise."]
    assert chat.attachments.get().media_type == "image/png"


def test_a_replay_file_comes_in_and_queues_no_work(cy, bring):
    bring(cy, sample("replay.jsonl"))
    chat = cy.user.chats.get(title="trip")
    assert on_show(chat) == ["Book Oslo, not Lisbon.", "For two.", "Booked."]
    assert chat.updated_at == datetime(2026, 1, 5, 9, tzinfo=UTC)
    assert not Job.objects.exists()


def test_a_message_by_an_unknown_author_is_reported_and_the_rest_comes_in(cy, bring):
    authors = ["Human", "system", "moderator", "assistant"]
    messages = [{"sender": author, "text": f"By {author}"} for author in authors]
    report = bring(cy, [{"uuid": "1", "name": "Trip", "chat_messages": messages}])
    assert on_show(cy.user.chats.get()) == ["By Human", "By assistant"]
    [problem] = report.problems
    assert "“Trip”" in problem and problem.endswith("were left out: moderator.")


def test_chats_with_no_ids_are_told_apart_by_all_that_they_hold(cy, bring):
    chats = [
        {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": reply}]}
        for reply in ("Hello", "Good day")
    ]
    assert bring(cy, chats).new == 2


@pytest.mark.parametrize("name", ["chatgpt.json", "claude.json", "open-webui.json", "replay.jsonl"])
def test_a_file_saved_on_windows_or_zipped_holds_the_same_chats(cy, bring, name):
    first = bring(cy, sample(name))
    before = paths(cy)
    saved = b"\xef\xbb\xbf\r\n" + sample(name).replace(b"\n", b"\r\n\r\n")
    for again in (bring(cy, saved), bring(cy, zipped({f"My {name}".upper(): saved}))):
        assert (again.new, again.unchanged, again.problems) == (0, first.new, [])
    assert paths(cy) == before
