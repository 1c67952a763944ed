import json
from importlib import import_module
from uuid import uuid4

from django.apps import apps
from django.core import serializers
from django.db import connection

from chatapp.memory import indexing
from tests import summaries
from tests.live import set_policy, settle, small_talk
from tests.loopback import Hold, Reply, Use

LISBON = "We decided to go to Lisbon."


def trip(person):
    messages = person.has_said([*small_talk(2), LISBON, "A fine choice.", *small_talk(17, start=2)])
    indexing.index_chat(str(person.chat_id))
    return messages[4]


def everything_stored():
    models = (model for model in apps.get_models() if model.__module__.startswith("chatapp"))
    rows = [row for model in models for row in model.objects.all()]
    return json.dumps(serializers.serialize("python", rows), default=str)


def test_memory_follows_the_branch(ann, claude):
    choice = trip(ann)
    claude.script(
        summaries.reply(
            [summaries.line("They chose Lisbon.", sources=[4])],
            [summaries.fact("city", "Lisbon", LISBON, "decision")],
        ),
        to="summary",
    )
    ann.do("tidy/")
    ann.do(f"m/{choice.pk}/edit/", text="We decided to go to Oslo.", client_id=uuid4())
    ann.say("Which city did we decide to go to?")
    assert "Oslo" in claude.chats[-1].text and "Lisbon" not in claude.chats[-1].text
    assert "Lisbon" not in ann.get("panel/").text

    ann.do(f"m/{ann.messages[4].pk}/switch/", back="1")
    ann.say("Which city did we decide to go to?")
    assert "They chose Lisbon." in claude.chats[-1].text and "Oslo" not in claude.chats[-1].text


def test_regenerating_the_last_reply_keeps_the_tidy(ann, claude):
    trip(ann)
    ann.do("tidy/")
    tidy = ann.at.compaction
    ann.do(f"m/{ann.chat.leaf_id}/regenerate/")
    assert ann.chat.leaf.manifest.compaction == tidy
    assert ann.get().text.count("I tidied our conversation") == 1


def test_a_deleted_message_is_in_no_later_request_and_no_row(ann, claude):
    choice = trip(ann)
    claude.script(
        summaries.reply(
            [summaries.line("Lisbon came up.", sources=[0])],
            [summaries.fact("city", "Lisbon", LISBON, "decision")],
        ),
        to="summary",
    )
    ann.do("tidy/")
    ann.say("Which city did we decide to go to?")
    assert "Lisbon" in everything_stored()
    earlier = len(claude.requests)

    ann.do(f"m/{choice.pk}/delete/")
    ann.say("Which city did we decide to go to?")
    assert not any("Lisbon" in request.text for request in claude.requests[earlier:])
    assert "Lisbon" not in everything_stored() and not choice.passages.exists()
    assert ann.at.compaction.value.summary


def test_what_the_models_tools_read_of_a_deleted_message_goes_too(ann, claude):
    choice = trip(ann)
    ann.do("tidy/")
    uses = [Use("search_history", query="decide go"), Use("read_item", handle=f"{choice.pk}:0")]
    claude.script(Reply(*uses, Use("read_item", handle=f"{choice.pk - 1}:0")), "I found it.")
    reply = ann.say("Look it up.")
    claude.script(Reply(Use("read_item", handle=f"{reply.pk}:3")), "There it is.")
    again = ann.say("Read that once more.")
    assert str(reply.content).count("Lisbon") == 2 and "Lisbon" in str(again.content)

    ann.do(f"m/{choice.pk}/delete/")
    assert "Lisbon" not in everything_stored()
    assert ann.messages[reply.depth].content[-2:] == reply.content[-2:]
    assert ann.say("Thank you.").status == "done"


def test_a_reply_that_is_being_written_keeps_nothing_that_it_read_of_a_deleted_message(ann, claude):
    choice = trip(ann)
    claude.script(Reply(Use("read_item", handle=f"{choice.pk}:0")), Reply(hold := Hold(), "Found."))
    ann.send("Look it up.")
    hold.wait()
    assert "Lisbon" in claude.chats[-1].last
    ann.post(f"m/{choice.pk}/delete/")
    hold.release()
    settle()
    assert ann.chat.leaf.value.text == "Found." and "Lisbon" not in everything_stored()


def test_the_upgrade_erases_what_earlier_deletions_left(ann, claude):
    choice = trip(ann)
    uses = [Use("read_item", handle=f"{choice.pk + at}:0") for at in (0, 1)]
    claude.script(Reply(*uses), "I found it.")
    ann.say("Look it up.")
    ann.chat.facts.all().delete()
    for value, events in [("Lisbon", [True]), ("Porto", [False, True])]:
        for retired in events:
            ann.chat.facts.create(owner=ann.user, key=value[0], value=value, retired=retired)
    ann.chat.messages.filter(pk=choice.pk).update(status="deleted", content=[])
    ann.chat.attempts.all().delete()
    assert everything_stored().count("Lisbon") == 2

    migration = import_module("chatapp.memory.migrations.0003_erase_leftovers")
    migration.erase(apps, connection.schema_editor())
    assert "Lisbon" not in everything_stored() and "A fine choice." in str(ann.chat.leaf.content)
    assert ann.chat.facts.filter(value="Porto").count() == 2


def test_the_end_of_a_fact_keeps_none_of_a_deleted_messages_words(ann, claude):
    said, *_ = ann.has_said([LISBON, "Good.", *small_talk(8)])
    city = summaries.fact("city", "Lisbon", LISBON, "decision")
    claude.script(summaries.reply(facts=[city]), to="summary")
    ann.do("tidy/")
    set_policy(facts_every_turns=1)
    ended = summaries.fact("city", "", "The trip is off.", "decision", action="retire")
    claude.script(summaries.reply(facts=[ended]), to="summary")
    ann.say("The trip is off.")
    assert ann.chat.facts.filter(retired=True)

    ann.do(f"m/{said.pk}/delete/")
    assert "Lisbon" not in everything_stored() and not ann.at.facts


def test_a_message_deleted_during_a_tidy_is_not_in_its_result(ann, claude):
    choice = trip(ann)
    claude.script(Reply(hold := Hold(), summaries.reply(["They chose Lisbon."])), to="summary")
    ann.post("tidy/")
    hold.wait()
    ann.post(f"m/{choice.pk}/delete/")
    hold.release()
    settle()
    assert ann.at.compaction and "Lisbon" not in everything_stored()


def test_deleting_a_chat_leaves_only_the_facts_that_were_carried_elsewhere(ann):
    ann.has_said(["I'm allergic to peanuts.", "Noted.", LISBON, "Good.", *small_talk(8)])
    ann.do("tidy/")
    ann.say("And then?")
    allergy = next(fact for fact in ann.at.facts.values() if fact.value == "peanuts")
    ann.do(f"facts/{allergy.pk}/share/?on")
    ann.do("delete/")
    stored = everything_stored()
    assert "peanuts" in stored
    assert "Lisbon" not in stored and "Question" not in stored
