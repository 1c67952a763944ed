from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from chatapp.jobs.models import Job
from chatapp.memory.models import Attempt, Fact
from tests import summaries
from tests.live import set_policy, settle, small_talk, until
from tests.loopback import Fail, Hold, Reply, Think

PEANUTS = "I'm allergic to peanuts."


def markers(person):
    return person.get().text.count("I tidied our conversation")


@pytest.mark.parametrize(
    "answer",
    [
        Reply(summaries.reply(), stop_reason="max_tokens"),
        Reply(Think()),
        summaries.reply([" "]),
        "There once was a chat from Peru",
    ],
    ids=["cut off", "only thinking", "blank", "a limerick"],
)
def test_a_bad_summary_changes_nothing_and_says_why(ann, claude, answer):
    ann.has_said(small_talk(10))
    claude.respond(lambda request: answer if request.kind == "summary" else None)
    ann.do("tidy/")
    attempt = Attempt.objects.get()
    assert attempt.result == "failed" and attempt.error
    assert "I could not tidy" in ann.get().text and not markers(ann)
    ann.say("Next")
    assert all(text in claude.chats[-1].text for text in small_talk(10))


def test_an_empty_chat_is_not_sent_to_the_summariser(ann, claude):
    ann.has_said([])
    ann.do("tidy/")
    assert not claude.requests and "nothing to tidy" in ann.get().text


def test_the_pinned_prompt_is_in_every_request_once_and_never_in_the_summarisers(ann, claude):
    ann.has_said(small_talk(6))
    ann.do("instructions/", instructions="Use metric units.")
    claude.options.reply_tokens = 200
    for round in range(3):
        ann.say(*(f"Question {round}.{turn}" for turn in range(3)))
        ann.do("tidy/")
    ann.say("Last")
    assert ann.chat.compactions.count() == 3
    assert {request.text.count("Use metric units.") for request in claude.chats} == {1}
    assert not any("Use metric units." in request.text for request in claude.summaries)


def test_a_new_value_replaces_the_old_one_which_stays_as_history(ann, claude):
    ann.has_said(["The budget is 400.", "Noted.", *small_talk(6)])
    ann.do("tidy/")
    claude.script(
        summaries.reply(facts=[summaries.fact("budget", "650", "make it 650", "constraint")]),
        to="summary",
    )
    set_policy(facts_every_turns=50)
    claude.options.reply_tokens = 200
    ann.say("Actually, make it 650.", "One", "Two", "Three")
    ann.do("tidy/")
    (fact,) = ann.at.facts.values()
    assert (fact.value, fact.source.value.text) == ("650", "Actually, make it 650.")
    assert "<s>400</s>" in ann.get(f"facts/{fact.pk}/").text


def test_a_fact_with_an_invented_quote_is_dropped_and_the_others_kept(ann, claude):
    ann.has_said([PEANUTS, "Noted.", *small_talk(6)])
    offered = [
        summaries.fact("job", "pilot", "I am a pilot", "profile"),
        summaries.fact("allergy", "peanuts", "allergic to peanuts", "constraint"),
    ]
    claude.script(summaries.reply(facts=offered), to="summary")
    ann.do("tidy/")
    assert [fact.value for fact in Fact.objects.all()] == ["peanuts"]
    assert [refused["value"] for refused in Attempt.objects.get().refusals] == ["pilot"]


@pytest.mark.parametrize("switch", ["environment", "policy", "chat"])
def test_with_automatic_tidying_off_only_the_hard_limit_acts(ann, claude, settings, switch):
    settings.AUTO_TIDY = switch != "environment"
    set_policy(budget=3000, auto_tidy=switch != "policy")
    ann.has_said(small_talk(16))
    if switch == "chat":
        ann.do("tidy/automatic/")
    sizes = ann.say("Past the soft threshold").manifest.value.sizes
    assert sizes.total > 0.7 * 3000
    assert not claude.summaries and not markers(ann)

    claude.options.reply_tokens = 700
    ann.say("More", "Past the hard limit")
    assert not claude.summaries and "provisional" in ann.get().text
    assert small_talk(16)[1] not in claude.chats[-1].text
    assert claude.chats[-1].tokens <= 3000


def test_no_reply_waits_for_a_tidy_and_the_provisional_marker_gives_way(ann, claude):
    set_policy(budget=3000)
    ann.has_said(small_talk(60))
    claude.script(Reply(hold := Hold(), summaries.reply()), to="summary")
    ann.send("First")
    hold.wait()
    ann.send("Second")
    until(lambda: ann.messages[-1].status == "done")
    assert ann.at.compaction.tier == "provisional"
    hold.release()
    settle()
    assert ann.at.compaction.tier != "provisional" and "provisional" not in ann.get().text
    read = " ".join(request.text for request in claude.summaries)
    assert all(text in read for text in small_talk(60)[: ann.at.compaction.value.verbatim_from])


def test_a_chat_three_times_the_window_is_answered_at_once_and_read_in_pieces(ann, claude):
    claude.options.window = 12_000
    ann.has_said(small_talk(330))
    assert ann.say("Hello again").status == "done"
    assert claude.requests[0].kind == "chat" and len(claude.summaries) > 3
    compaction = ann.at.compaction.value
    assert compaction.summarised_through + 1 == compaction.verbatim_from > 600


def test_a_changed_policy_applies_to_the_next_tidy_and_is_named_in_its_record(ann):
    for keep in (6, 10):
        policy = set_policy(keep_recent_turns=keep)
        ann.has_said(small_talk(20))
        ann.do("tidy/")
        assert len(ann.at.snapshot.tail) == 2 * keep
        assert ann.at.compaction.policy == policy


def test_after_three_failures_rules_take_over_until_a_person_asks(ann, claude):
    set_policy(budget=3000)
    ann.has_said(small_talk(17))
    claude.respond(lambda request: Fail("key") if request.kind == "summary" else None)
    for _ in range(3):
        ann.do("tidy/")
    calls = len(claude.summaries)
    ann.say(*(f"Question {turn}" for turn in range(5)))
    assert len(claude.summaries) == calls and ann.at.compaction.value.compactor == "rules"
    ann.do("tidy/redo/", focus="otters")
    assert len(claude.summaries) > calls


def test_a_pause_that_lets_the_cache_go_cold_is_used_to_tidy(ann):
    set_policy(budget=4000)
    ann.has_said(small_talk(17))
    ann.say("One more")
    assert not ann.at.compaction
    ann.chat.messages.update(created_at=F("created_at") - timedelta(minutes=10))
    Job.objects.update(lease_until=timezone.now())
    assert until(lambda: ann.at.compaction).trigger == "pause"


def test_the_count_is_calibrated_on_all_the_usage_that_replies_report(ann, claude):
    claude.options.token_ratio = 2
    ann.has_said(small_talk(30))
    reply = ann.say("One", "Two", "Three")
    sent = claude.chats[-1]
    assert sent.usage["cache_read_input_tokens"] > sent.usage["input_tokens"]
    assert reply.manifest.value.sizes.total == pytest.approx(sent.tokens, rel=0.07)
