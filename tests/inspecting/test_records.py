import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chatapp.memory.models import Memory
from chatapp.tuning.admin.inspecting.base import ShortPaginator
from chatapp.tuning.inspection import timeline
from tests.inspecting.pages import address, text
from tests.inspecting.stored import add, compact, new_chat, secret_chat, state_fact, turn


def queries(person, page):
    with CaptureQueriesContext(connection) as made:
        assert person.client.get(page).status_code == 200
    return [query["sql"] for query in made]


def test_compaction_shows_what_changed_since_the_one_before(root):
    chat = new_chat()
    turn(chat, "Lisbon.")
    state_fact(chat, "Lisbon")
    compact(chat, "Stays.", "Goes.")
    turn(chat, "Oslo, by train.")
    state_fact(chat, "Oslo")
    state_fact(chat, "train", key="travel", subject="travel")
    page = text(root.client.get(address(compact(chat, "Stays.", "Comes."))))
    assert "dropped Goes. kept Stays. added Comes." in page
    assert "changed trip: Lisbon → trip: Oslo" in page and "added travel: train" in page


def test_timeline_pages_back_from_the_newest_turn(root, monkeypatch):
    monkeypatch.setattr(timeline, "TURNS_A_PAGE", 2)
    chat = new_chat()
    for number in range(5):
        turn(chat, f"Question {number}")

    def shown(**query):
        return [one.number for one in root.client.get(address(chat), query).context["turns"]]

    assert (shown(), shown(page=2), shown(page="x")) == ([4, 5], [2, 3], [4, 5])


def test_timeline_follows_one_branch(root):
    chat = new_chat()
    shared, left = turn(chat, "Hello."), turn(chat, "Lisbon.")
    compaction = compact(chat)
    on_show = turn(chat, "Oslo.", under=shared.reply)

    def shown(**query):
        turns = root.client.get(address(chat), query).context["turns"]
        return [(one.manifest, one.compactions) for one in turns]

    assert shown() == [(shared, []), (on_show, [])]
    assert shown(branch=0) == [(shared, []), (left, [compaction])]


@pytest.mark.parametrize("messages", [0, 1, 2])
def test_chat_with_no_request_has_a_page(root, messages):
    chat = new_chat()
    for role in ("user", "assistant")[:messages]:
        add(chat, role, "Imported.")
    assert "No request was recorded" in text(root.client.get(address(chat)))


def test_unknown_record_is_not_found(root):
    assert root.client.get("/admin/transcript/chat/nothing/change/").status_code == 404


def test_crowded_chat_is_told_of(root):
    chat, _ = secret_chat(), secret_chat()
    Memory.objects.filter(chat=chat).update(crowded=True)
    assert "Crowded: in 1 chat" in text(root.client.get("/admin/"))
    assert "This chat is crowded" in text(root.client.get(address(chat)))
    listed = root.client.get("/admin/transcript/chat/?trouble=crowded").context["cl"].result_list
    assert list(listed) == [chat]


def test_list_says_when_it_has_stopped_counting(root, monkeypatch):
    monkeypatch.setattr(ShortPaginator, "MOST", 2)
    for _ in range(3):
        new_chat()
    assert "Only the newest 2 are counted" in text(root.client.get("/admin/transcript/chat/"))


def test_queries_do_not_grow_with_what_is_stored(root):
    chat = secret_chat()
    lists = [
        "transcript/chat",
        "memory/compaction",
        "memory/attempt",
        "memory/fact",
        "tuning/reading",
    ]
    pages = ["/admin/", address(chat), *(f"/admin/{listing}/" for listing in lists)]
    before = [len(queries(root, page)) for page in pages]
    for _ in range(2):
        secret_chat()
        turn(chat, "More.")
    assert [len(queries(root, page)) for page in pages] == before


def test_dashboard_reads_no_table_that_grows_with_turns(root):
    secret_chat()
    sql = " ".join(queries(root, "/admin/"))
    assert not [
        t for t in ("_message", "_manifest", "_attempt", "_compaction", "_spend") if t in sql
    ]
