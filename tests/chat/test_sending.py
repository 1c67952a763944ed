from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from chatapp.chat import forms
from chatapp.llm.errors import Problem
from chatapp.transcript.models import Chat, Message
from tests.live import settle, small_talk, until
from tests.loopback import Cut, End, Fail, Hold, Reply, Think, Use


def told(person):
    return [(message.status, message.value.text) for message in person.messages]


def test_a_turn_stores_the_message_the_reply_and_a_title(ann, claude):
    claude.script("Hello, Ann.")
    claude.script("A greeting", to="title")
    ann.say("Hello\r\nthere")
    assert told(ann) == [("done", "Hello\nthere"), ("done", "Hello, Ann.")]
    assert ann.chat.title == "A greeting"


def test_a_title_that_the_person_chose_stays(ann, claude):
    ann.say("Hello")
    ann.do("options/", title="Mine")
    ann.do(f"m/{ann.chat.leaf_id}/regenerate/")
    assert ann.chat.title == "Mine"


def test_a_double_submit_makes_one_message(ann, claude):
    once = uuid4()

    def send(_):
        try:
            return ann.send("Hello", client_id=once).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(send, range(3))) == {200}
    settle()
    assert len(ann.messages) == 2 and len(claude.chats) == 1


@pytest.mark.parametrize("text", [" \n", "x" * (forms.MAX_MESSAGE_CHARACTERS + 1)], ids=len)
def test_a_blank_or_oversized_message_is_refused_and_makes_no_chat(ann, text):
    assert ann.send(text).status_code == 422
    assert not Chat.objects.exists()


def test_a_message_sent_during_a_reply_waits_its_turn(ann, claude):
    claude.script(Reply("One ", hold := Hold(), "done."), "Two done.")
    ann.send("First")
    hold.wait()
    ann.send("Second")
    assert [status for status, _ in told(ann)] == ["done", "writing", "done", "waiting"]
    hold.release()
    settle()
    assert "One done." in claude.chats[1].text and claude.chats[1].last == "Second"
    assert told(ann)[3] == ("done", "Two done.")


@pytest.mark.parametrize("written", ["", "Half a"])
def test_stop_then_send_keeps_one_branch_and_the_partial_text(ann, claude, written):
    claude.script(Reply(*[written][: bool(written)], hold := Hold(), "never"), "Next.")
    ann.send("First")
    hold.wait()
    until(lambda: ann.chat.leaf.value.text == written)
    ann.post("stop/")
    ann.send("Second")
    settle()
    assert told(ann) == [
        ("done", "First"),
        ("stopped", written),
        ("done", "Second"),
        ("done", "Next."),
    ]
    assert not ann.chat.forks
    assert claude.chats[0].dropped.wait(5)


@pytest.mark.parametrize(
    ("answer", "problem", "kept"),
    [
        (Fail("key"), Problem.KEY_REFUSED, ""),
        (Reply("Half", Fail("overloaded")), Problem.OVERLOADED, "Half"),
        (Reply("Half", Cut()), Problem.CUT, "Half"),
        (Reply("Half", End()), Problem.CUT, "Half"),
    ],
)
def test_a_failed_reply_says_why_and_can_be_retried(ann, claude, answer, problem, kept):
    claude.script(answer, "Better.")
    failed = ann.say("Hello")
    assert (failed.status, failed.problem, failed.value.text) == ("failed", problem, kept)
    ann.do(f"m/{failed.pk}/regenerate/")
    assert told(ann) == [("done", "Hello"), ("done", "Better.")]


def test_a_cut_reply_is_continued_once(ann, claude):
    claude.script(Reply(Think(), "The first half", stop_reason="max_tokens"))
    cut = ann.say("Write a lot")
    ann.do(f"m/{cut.pk}/continue/")
    ann.do(f"m/{cut.pk}/continue/")
    assert cut.status == "cut" and len(claude.chats) == 2
    assert "The first half" in claude.chats[1].text


def test_a_prompt_that_is_too_long_is_reduced_and_tried_once_more(ann, claude):
    ann.has_said(small_talk(30))
    claude.script(Fail("too_long"), "It fits.")
    assert ann.say("And now?").value.text == "It fits."
    first, second = claude.chats
    assert len(second.text) < 0.7 * len(first.text) and second.last == "And now?"


def test_the_model_can_search_the_history(ann, claude):
    ann.has_said(["Hello", "The gate code is 7291.", *small_talk(12)])
    ann.do("tidy/")
    ann.say("Are you there?")
    claude.script(Reply(Think(), Use("search_history", query="gate code")), "It is 7291.")
    ann.say("Look it up.")
    assert "7291" in claude.chats[-1].last
    assert "Searched our conversation for “gate code”" in ann.get().text


def test_a_reply_whose_process_died_is_ended_and_the_next_one_starts(ann, claude):
    *_, first, _, second = ann.has_said(["One", "Saved so far", "Two", ""])
    past = timezone.now() - timedelta(seconds=1)
    Message.objects.filter(pk=second.pk).update(status="waiting", lease_until=past)
    Message.objects.filter(pk=first.pk).update(status="writing", lease_until=past)
    settle()
    assert told(ann)[1] == ("failed", "Saved so far")
    assert ann.messages[1].problem == Problem.INTERRUPTED
    assert ann.messages[3].status == "done"


def test_deleting_a_chat_mid_reply_stops_the_model(ann, claude):
    claude.script(Reply("Half", hold := Hold()))
    ann.send("Hello")
    hold.wait()
    ann.do("delete/")
    assert claude.chats[0].dropped.wait(10)
    assert not Message.objects.exists()


def test_a_smaller_model_gets_a_request_that_fits_it(ann, claude):
    ann.has_said(small_talk(80))
    claude.options.window = 8000
    assert ann.say("Still there?", model="claude-haiku-5-5").status == "done"
    assert claude.chats[-1].model == "claude-haiku-5-5"
    assert claude.chats[-1].tokens <= 8000 * 0.3


def test_a_chat_keeps_its_model_until_another_or_the_default_is_chosen(ann, claude, settings):
    ann.say("One", model="claude-haiku-5-5")
    ann.say("Two")
    ann.say("Three", model="")
    assert [sent.model for sent in claude.chats] == [*["claude-haiku-5-5"] * 2, settings.CHAT_MODEL]


def test_a_model_that_is_not_offered_is_refused(ann):
    assert ann.send("Hello", model="claude-unpriced").status_code == 422
