from datetime import datetime, timedelta
from uuid import UUID, uuid4

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from chatapp.prepared import prepared, store
from chatapp.transcript import tree
from chatapp.transcript.models import Chat, Message
from compaction.messages import Text


def with_leaf(chat_id: UUID):
    return Chat.objects.filter(pk=chat_id).select_related("leaf")


def since(chat_id: UUID, when: datetime, depth: int):
    messages = Message.objects.filter(chat=chat_id, created_at__gt=when, depth__range=(depth, 9))
    return messages.order_by("pk").values_list("chat", "content", "created_at", "pinned")


def titled(title: str):
    return Chat.objects.filter(title=title, archived=False)


def stored(row):
    return row and {field.name: field.value_from_object(row) for field in row._meta.concrete_fields}


@pytest.fixture
def chats(db):
    owner = User.objects.create_user("cy")
    full, empty = (Chat.objects.create(owner=owner, title=title) for title in ("100%s", "' OR '"))
    messages = [Message(role=role) for role in Message.Role.values]
    for message in messages:
        message.write([Text(f"Zoë 说 {message.role}")])
    with tree.editing(full.pk) as chat:
        tree.plant(chat, messages, [None, 0])
    return full, empty


def test_instances_are_the_orms_and_bring_their_relations(chats, django_assert_num_queries):
    run = prepared(with_leaf)
    for chat in chats:
        plain = with_leaf(chat.pk).get()
        with django_assert_num_queries(1):
            [quick] = run(chat.pk)
            assert (stored(quick), stored(quick.leaf)) == (stored(plain), stored(plain.leaf))
    assert run(uuid4()) == []


def test_each_call_has_its_own_arguments_and_typed_values(chats):
    run, now, counts = prepared(since), timezone.now(), []
    for when, depth in [(now - timedelta(days=1), 0), (now - timedelta(days=1), 1), (now, 0)]:
        rows = run(chats[0].pk, when, depth)
        assert rows == list(since(chats[0].pk, when, depth))
        counts.append(len(rows))
    assert counts == [2, 1, 0]


def test_text_stays_text(chats):
    run = prepared(titled)
    assert [run(chat.title) for chat in chats] == [[chat] for chat in chats]


def test_a_save_stores_what_the_orm_would_and_no_other_row(chats, django_assert_num_queries):
    full, empty = chats
    message = Message(chat=empty, role="user", client_id=uuid4(), lease_until=timezone.now())
    message.write([Text("'; -- 100%s 说")])
    empty.title, empty.forks = "%(title)s", [[0, 3]]
    with django_assert_num_queries(2):
        store(message)
        empty.leaf = message
        store(empty)
    message.pinned = True
    store(message)
    assert stored(empty.messages.get()) == stored(message)
    assert stored(Chat.objects.get(pk=empty.pk)) == stored(empty)
    assert Chat.objects.get(pk=full.pk).title == full.title
