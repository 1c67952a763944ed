import pytest
from django.contrib.auth.models import User
from hypothesis import given, settings
from hypothesis import strategies as st

from chatapp.transcript import tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from compaction.messages import Text

pytestmark = pytest.mark.django_db

trees = st.lists(st.integers(0, 99), min_size=1, max_size=14).map(
    lambda picks: [
        None if pick % (at + 1) == at else pick % (at + 1) for at, pick in enumerate(picks)
    ]
)


def grow(parents, *, at_once):
    chat = Chat.objects.create(owner=User.objects.get_or_create(username="ann")[0])
    messages = [Message(role="user") for _ in parents]
    with tree.editing(chat.pk) as chat:
        if at_once:
            tree.plant(chat, messages, parents)
        else:
            for message, parent in zip(messages, parents, strict=True):
                tree.add(chat, message, parent=None if parent is None else messages[parent])
    return chat, messages


def path(parents, at):
    return [] if at is None else [*path(parents, parents[at]), at]


@settings(max_examples=40)
@given(trees, st.booleans())
def test_a_branch_is_the_path_to_its_end(parents, at_once):
    chat, messages = grow(parents, at_once=at_once)
    for end, message in enumerate(messages):
        branch, mine = Branch(chat, message), path(parents, end)
        assert branch.between(0, 99) == [messages[at] for at in mine]
        assert chat.parent_of(message) == (messages[mine[-2]] if mine[1:] else None)
        siblings = [m.segment for m, p in zip(messages, parents, strict=True) if p == parents[end]]
        assert chat.versions(message) == siblings
        for other, place in enumerate(messages):
            shared = len(set(mine) & set(path(parents, other))) - 1
            assert branch.shared_depth(place.segment, place.depth) == shared


@settings(max_examples=25)
@given(trees)
def test_switching_shows_the_newest_branch_through_a_message(parents):
    chat, messages = grow(parents, at_once=True)
    for at, message in enumerate(messages):
        tree.switch_to(chat, message)
        newest = max(end for end in range(len(parents)) if at in path(parents, end))
        assert chat.leaf == messages[newest]


def test_text_that_a_database_refuses_is_stored_without_it():
    chat, (message,) = grow([None], at_once=True)
    message.write([Text("a\0b\ud800c")])
    tree.save(chat, message, "content")
    assert Message.objects.get().value.text == "ab?c"
