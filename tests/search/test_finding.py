from datetime import UTC, datetime

import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from chatapp.transcript import deletion, tree
from chatapp.transcript.models import Message
from chatapp.transcript.search import finding, fulltext, index
from chatapp.transcript.search.models import SearchEntry, SearchState
from compaction.messages import File, Text
from tests.live import Person


def found(person, query):
    return [hit.snippet.words for hit in finding.find(person.user, query).hits]


def add(person, *parts, **fields):
    message = Message(role="user", **fields)
    message.write(parts)
    with tree.editing(person.chat_id) as chat:
        return tree.add(chat, message, parent=chat.leaf)


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("We were Running late.", "runs", "Running"),
        ("We were Running late.", "runni", "Running"),
        ("A happy accident", "happiness", "happy"),
        ("Plant the garden beds soon.", "the gard bed", "garden beds"),
        ("Tickets for The Who", "the who", "The Who"),
        ("Meet at the Café Zoë", "cafe zoe", "Café Zoë"),
        ("Call parse_config() first", "config", "config"),
        ("Die Straße ist lang", "STRASSE", "Straße"),
        ("我们明天去酒吧", "酒吧", "酒吧"),
        ("我养了一只猫", "猫", "猫"),
        ("北京的天气很好", "北京天气", "北京"),
        ("下一个目的地是成都", "目的地", "目的地"),
        ("用Python写脚本", "python 脚本", "Python"),
    ],
)
def test_a_query_finds_and_marks_its_words(cy, text, query, marked):
    cy.has_said([text, "Something else entirely."])
    assert found(cy, query) == [marked]


def test_every_word_must_be_in_the_message(cy):
    cy.has_said(["red car", "red bus"])
    assert found(cy, "bus red") == ["red bus"]


def test_another_persons_chats_are_not_found(cy):
    other = Person("dee")
    other.has_said(["quokka"])
    assert found(other, "quokka") and not found(cy, "quokka")
    assert not finding.find(cy.user, "stored").titled


def test_what_changed_since_the_last_search_is_found_at_once(cy):
    cy.has_said(["Hello"])
    assert not found(cy, "quokka")
    add(cy, Text("A quokka!"))
    with tree.editing(cy.chat_id) as chat:
        chat.title, chat.archived = "Quokkas of Perth", True
    assert found(cy, "quokka") == ["quokka"]
    assert [titled for titled, _ in finding.find(cy.user, "quokka per").titled] == [chat]
    assert not finding.find(cy.user, "stored").titled


def test_a_reply_is_found_whole_though_a_search_ran_while_it_was_written(cy):
    cy.has_said(["Hello"])
    reply = add(cy, Text("First half"), status="writing")
    found(cy, "half")
    reply.write([Text("First half, then a quokka")])
    reply.status = "done"
    with tree.editing(cy.chat_id) as chat:
        tree.save(chat, reply, "content", "status")
    assert found(cy, "first quokka") == ["quokka"]


def test_the_end_of_a_long_file_is_found(cy):
    cy.has_said(["Hello"])
    log = " ".join(f"line{number}" for number in range(30_000))
    add(cy, File("id", "server.log", "text/plain", f"{log} quokka"))
    assert found(cy, "quokka") == ["quokka"]
    assert found(cy, "server.log") == ["server"]


def test_pages_go_back_by_date_and_miss_nothing(cy):
    cy.has_said([])
    years = [2000 + (7 * number) % 25 for number in range(25)]
    for year in years:
        add(cy, Text("quokka"), created_at=datetime(year, 1, 1, tzinfo=UTC))
    first = finding.find(cy.user, "quokka")
    second = finding.find(cy.user, "quokka", before=first.more)
    hits = [*first.hits, *second.hits]
    assert [hit.message.created_at.year for hit in hits] == sorted(years, reverse=True)
    assert second.more is None


def test_a_message_deleted_while_it_is_being_indexed_stays_out(cy, monkeypatch):
    message, _ = cy.has_said(["quokka", "wombat"])
    store = index._store

    def delete_first(*arguments, **options):
        deletion.delete_message(message)
        store(*arguments, **options)

    monkeypatch.setattr(index, "_store", delete_first)
    index.index_chat(cy.chat_id)
    assert [entry.message.depth for entry in SearchEntry.objects.all()] == [1]


@pytest.mark.parametrize("what", ["message", "chat", "account"])
def test_nothing_deleted_stays_in_the_index(transactional_db, monkeypatch, what):
    monkeypatch.setattr(fulltext.queue, "enqueue", lambda job, lane: jobs.append(job))
    jobs, cy = [], Person("cy")
    message, _ = cy.has_said(["xylophone", "Fine."])
    with tree.editing(cy.chat_id) as chat:
        chat.title = "xylophone"
    assert found(cy, "xylophone")
    {
        "message": lambda: deletion.delete_message(message),
        "chat": chat.delete,
        "account": cy.user.delete,
    }[what]()
    assert not SearchEntry.objects.filter(terms__contains="xylophon").exists()
    assert not SearchState.objects.filter(title_terms__contains="xylophon").exists()
    if connection.vendor == "sqlite":
        jobs[0]()
        assert b"ylophon" not in connection.connection.serialize()


def test_a_search_takes_the_same_queries_however_much_it_finds(cy, django_assert_num_queries):
    for _ in range(3):
        cy.has_said(["quokka"] * 30)
    index.catch_up(cy.user)
    with django_assert_num_queries(5):
        assert all(hit.url and hit.message.chat.name for hit in finding.find(cy.user, "quo").hits)


def test_any_query_is_answered_and_any_word_finds_itself(cy):
    cy.has_said([])

    @settings(max_examples=60)
    @given(st.text() | st.text("ab \"'*:&|()\\-^\0%_"))
    def check(text):
        message = add(cy, Text(text))
        hits = finding.find(cy.user, message.value.text[:100]).hits
        assert not hits or hits[0].message == message
        assert bool(hits) == SearchEntry.objects.filter(message=message).exists()
        assert cy.client.get("/search/", {"q": text, "before": text}).status_code == 200

    check()


def test_messages_titles_and_the_query_stay_text(cy):
    attack = '<img src=x hx-get="/"> quokka'
    cy.has_said([attack])
    with tree.editing(cy.chat_id) as chat:
        chat.title = attack
    for query in ("quokka", attack, "<img nothing"):
        assert b"<img" not in cy.client.get("/search/", {"q": query}).content
