"""The work of a turn or a page does not grow with the chat. It is counted, not timed."""

from contextlib import contextmanager

import numpy as np
import pytest
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from chatapp.chat import saving, updates
from chatapp.chat.draft import Draft
from chatapp.llm import embedding, events
from chatapp.memory import contexts, indexing, reviewing, tidying
from chatapp.transcript.models import Chat, Message
from compaction.memory import Trigger
from tests.live import Person, set_policy, small_talk

#: The most queries that each step may make. A transaction's start and end count as two.
QUERIES = {"send": 15, "show": 6, "assemble": 10, "finish": 12, "review": 26, "open": 14, "jump": 7}


@contextmanager
def counted(costs, step):
    """Notes its queries, and the messages that it loads."""
    loaded = []

    def note(instance, **_):
        loaded.append(instance)

    post_init.connect(note, Message)
    with CaptureQueriesContext(connection) as queries:
        yield
    post_init.disconnect(note, Message)
    costs[step] = (len(queries), len(loaded))


def costs_at(messages):
    """No transaction commits here, so no step starts the next by itself."""
    cy, costs = Person(f"cy{messages}"), {}
    said = cy.has_said(small_talk(messages // 2))
    indexing.index_chat(str(cy.chat_id))
    tidying.tidy(str(cy.chat_id), Trigger.EXAMPLE)
    for _ in range(2):  # The first turn fills caches.
        revision = cy.chat.revision
        with counted(costs, "send"):
            cy.send("What did you say earlier about the otter?")
        with counted(costs, "show"):
            assert "about the otter" in updates.since(cy.chat_id, revision, 0, "en").html
        draft = Draft(Message.objects.select_related("chat").get(pk=cy.chat.leaf_id))
        with counted(costs, "assemble"):
            draft.context = contexts.assemble(draft.reply)
        assert draft.context.manifest.value.recalled
        draft.take(events.Delta("That it outlasts kilns."))
        draft.end(Message.Status.DONE)
        with counted(costs, "finish"):
            saving.finish(draft)
        with counted(costs, "review"):
            reviewing.review(draft.reply.pk)
    with counted(costs, "open"):
        assert b"outlasts kilns" in cy.get().content
    with counted(costs, "jump"):
        assert b"Question 50:" in cy.get("transcript/", around=said[100].depth).content
    return costs


@pytest.fixture(autouse=True)
def _setting(db, claude, settings):
    settings.EMBEDDING_MODEL = ""
    set_policy(budget=4000)


def test_a_turn_and_a_page_cost_the_same_at_200_messages_and_at_4000():
    short, long = costs_at(200), costs_at(4000)
    for step, most in QUERIES.items():
        assert long[step][0] <= short[step][0] <= most, step
        assert long[step][1] <= short[step][1] + 20, step


def test_a_question_in_a_long_chat_is_embedded_once_and_before_its_turn(monkeypatch):
    embedded, question = [], "What did you say earlier about the otter?"

    class Counting:
        def embed(self, texts):
            embedded.extend(texts)
            return np.ones((len(texts), 64), np.float32) / 8

    cy, embedder = Person("cy"), Counting()
    cy.has_said(small_talk(100))
    indexing.index_chat(str(cy.chat_id))
    tidying.tidy(str(cy.chat_id), Trigger.EXAMPLE)
    monkeypatch.setattr(embedding, "if_loaded", lambda: embedder)
    contexts.anticipate(cy.chat, question).result()
    assert embedded == [question]
    cy.send(question)
    assert contexts.assemble(cy.chat.leaf).manifest.value.recalled
    assert embedded.count(question) == 1

    cy.has_said(small_talk(3))
    assert not contexts.anticipate(cy.chat, question)


def test_the_chat_list_costs_the_same_for_5_chats_and_for_500():
    cy, costs = Person("cy"), {}
    for chats in (1, 5, 500):
        Chat.objects.bulk_create(Chat(owner=cy.user, title="Otters") for _ in range(chats))
        with counted(costs, chats):
            listed = cy.client.get("/").content.count(b"Otters")
    assert costs[5] == costs[500]
    assert 0 < listed < 200
