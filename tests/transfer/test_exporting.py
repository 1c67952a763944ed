import io
import json
import zipfile

import pytest

from chatapp.accounts.models import Profile
from chatapp.chat import example, timeline
from chatapp.memory import fact_edits, overruling
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript import attachments, deletion, tree
from chatapp.transcript.models import Message
from compaction import context
from compaction.messages import Text, ToolResult, ToolUse
from tests.files import STORED
from tests.live import Person
from tests.transfer.samples import download, on_show, paths, picture


def add(chat, role, *parts, parent):
    message = Message(role=role)
    message.write(parts)
    return tree.add(chat, message, parent=parent)


def fact_about(person, words):
    return next(fact for fact in person.at.facts.values() if words in fact.value)


def live_in(person):
    """A chat with two tidies, a branch, files, a pin, a tombstone, and facts in every state."""
    person.chat_id = example.for_person(person.user).pk
    files = [
        attachments.store(person.user, "conversations.json", b'{"messages": []}'),
        attachments.store(person.user, "地图.jpg", picture("JPEG")),
    ]
    with tree.editing(person.chat_id) as chat:
        fork = chat.leaf
        asked = add(chat, "user", *(file.part for file in files), Text("See these."), parent=fork)
        gone = add(chat, "user", Text("Never mind."), parent=fork)
        tool = ToolUse("t", "search_history", {"query": "map"}), ToolResult("t", "Nothing.")
        add(chat, "assistant", *tool, Text("A map."), parent=asked)
        chat.instructions = "Be brief."
    person.user.attachments.update(chat=chat)
    deletion.delete_message(gone)
    overruling.pin_message(person.messages[1], pinned=True)
    overruling.edit_summary(person.at.compaction, {}, "Mother likes fado.")
    fact_edits.forget(person.chat, fact_about(person, "shellfish"))
    budget = fact_about(person, "1,300")
    fact_edits.edit(person.chat, budget, kind=budget.kind, subject="budget", value="1,500 euros")
    fact_edits.share(person.chat, fact_edits.remember(person.chat, "I am Cy."), shared=True)
    Profile.objects.update_or_create(user=person.user, defaults={"instructions": "Use metric."})


def as_seen(person):
    """What the page and the model are given, with no ids."""
    person.chat_id = person.user.chats.get().pk
    at = person.at
    markers = [item for item in timeline.newest(at).items if hasattr(item, "compaction")]
    asking = Standpoint(at.chat, person.messages[-2])
    turns = context.assemble(asking.snapshot, asking.setup).request.turns
    return {
        "paths": paths(person),
        "messages": [(m.role, m.status, m.pinned, m.created_at, m.tokens) for m in person.messages],
        "facts": {(f.value, f.source and f.source.depth, f.author) for f in at.facts.values()},
        "forgotten": [fact.value for fact in at.forgotten],
        "markers": [
            (m.order[0], m.put_away, [(k.fact.value, k.is_new) for k in m.listed]) for m in markers
        ],
        "sources": [
            (line.text, [Message.objects.get(pk=pk).depth for pk in line.sources])
            for line in at.compaction.value.summary
        ],
        "read": at.memory.facts_read,
        "sent": [getattr(block.part, "text", "") for turn in turns for block in turn.blocks],
        "files": {file.name: file.file.read() for file in at.chat.attachments.all()},
    }


@pytest.mark.parametrize("address", ["/c/{}/export.json", "/transfer/export.zip"])
def test_an_export_gives_another_account_the_same_chat_and_context(cy, bring, claude, address):
    live_in(cy)
    if address.endswith("json"):  # One chat does not take along what is for all chats.
        cy.user.facts.filter(chat=None).delete()
    export, dee = download(cy, address.format(cy.chat_id)), Person("dee")
    assert bring(dee, export).summary == "1 chat imported."
    seen = as_seen(dee)
    assert seen == as_seen(cy)
    assert len(seen["markers"]) == 2 and len(seen["files"]) == 2 and seen["forgotten"]
    assert "1,500" in str(seen["sent"]) and "allergic to shellfish" not in str(seen["sent"])
    for person in (cy, dee):
        assert bring(person, export).summary == "1 was here already."
    assert as_seen(dee) == seen


def test_the_stored_export_of_version_1_still_opens(cy, bring):
    assert bring(cy, (STORED / "export-1.zip").read_bytes()).summary == "1 chat imported."
    cy.chat_id = cy.user.chats.get().pk
    page = cy.get().content.decode()
    assert page.count("I tidied our conversation") == 2 and "Mother likes fado." in page
    assert on_show(cy.chat)[-2:] == ["See these.", "A map."] and len(cy.chat.forks) == 1
    assert fact_about(cy, "1,500").author == "person" and len(cy.at.pins) == 1
    assert any("shellfish" in fact.value for fact in cy.at.forgotten)
    assert cy.chat.attachments.get(name="地图.jpg").file.read(2) == b"\xff\xd8"
    assert [fact.value for fact in fact_edits.for_all_chats(cy.user.pk).values()] == ["I am Cy."]
    assert cy.at.prompt_layers[1:] == ("Use metric.", "Be brief.")


def test_a_newer_export_brings_back_nothing_of_a_message_deleted_here(cy, bring):
    live_in(cy)
    dee, address = Person("dee"), f"/c/{cy.chat_id}/export.json"
    bring(dee, download(cy, address))
    dee.chat_id = dee.user.chats.get().pk
    deletion.delete_message(dee.messages[2])
    with tree.editing(cy.chat_id) as chat:
        add(chat, "user", Text("One more."), parent=chat.leaf)
    assert bring(dee, download(cy, address)).extended == 1
    again = download(dee, f"/c/{dee.chat_id}/export.json")
    assert b"One more." in again and b"manage stairs" not in again
    assert dee.chat.compactions.count() == cy.chat.compactions.count()


def test_an_export_cannot_name_another_persons_file(cy, bring):
    live_in(cy)
    export, dee = json.loads(download(cy, f"/c/{cy.chat_id}/export.json")), Person("dee")
    export["chat"]["files"] = {}
    bring(dee, export)
    chat = dee.user.chats.get()
    assert "[地图.jpg, not imported]" in on_show(chat)[-2]
    assert cy.chat.attachments.count() == 2


def test_markdown_has_the_branch_on_show_its_markers_and_its_facts(cy):
    live_in(cy)
    with tree.editing(cy.chat_id) as chat:
        add(chat, "assistant", Text("```py\nstopped("), parent=chat.leaf)
        chat.title = "<b>Porto</b>"
    text = download(cy, f"/c/{cy.chat_id}/export.md").decode()
    talk, facts = text.split("## Facts")
    assert talk.startswith("# \\<b\\>Porto\\</b\\>\n\n## You · ") and "stopped(\n```\n" in talk
    assert talk.count("I tidied our conversation") == 2 and "*Attached: 地图.jpg*" in talk
    assert "deleted" not in talk and "budget: 1,500 euros" in facts and "shellfish" not in facts


def test_only_the_owner_exports_a_chat(cy):
    cy.has_said(["Private"])
    dee = Person("dee")
    assert dee.client.get(f"/c/{cy.chat_id}/export.md").status_code == 404
    assert cy.get("export.html").status_code == 404
    with zipfile.ZipFile(io.BytesIO(download(dee, "/transfer/export.zip"))) as everything:
        assert everything.namelist() == ["account.json"]
