from uuid import uuid4

from chatapp.memory import fact_edits, indexing
from tests import summaries
from tests.live import set_policy, settle, small_talk
from tests.loopback import Hold, Reply, Use

CODE = "My locker code is ZX-4417."
FACT = summaries.fact("locker code", "ZX-4417", CODE, "identifier")


def with_a_fact(person, claude):
    messages = person.has_said([CODE, "I have noted ZX-4417.", *small_talk(8)])
    indexing.index_chat(str(person.chat_id))
    lines = [
        summaries.line("They gave a code.", sources=[0]),
        summaries.line("Otters.", sources=[2]),
    ]
    claude.script(summaries.reply(lines, [FACT]), to="summary")
    person.do("tidy/")
    (fact,) = person.at.facts.values()
    return messages, fact


def edit(person, fact, value):
    return person.post(f"facts/{fact.pk}/", kind=fact.kind, subject=fact.subject, value=value)


def values(person):
    return [fact.value for fact in person.at.facts.values()]


def test_a_forgotten_fact_is_in_no_later_request_on_any_branch(ann, claude):
    messages, fact = with_a_fact(ann, claude)
    ann.do(f"facts/{fact.pk}/forget/")
    earlier = len(claude.requests)

    claude.script(Reply(Use("search_history", query="locker code")), "I cannot say.")
    ann.say("What is my locker code?")
    assert "They gave a code." not in claude.chats[-1].text and "Otters." in claude.chats[-1].text
    claude.script(summaries.reply(facts=[FACT]), to="summary")
    ann.do("tidy/redo/", focus="the locker")
    ann.do(f"m/{messages[2].pk}/edit/", text="My code?", client_id=uuid4())

    assert not any("4417" in request.text for request in claude.requests[earlier:])
    assert not values(ann) and CODE in ann.get().text


def test_a_fact_stays_forgotten_when_its_message_is_deleted(ann, claude):
    messages, fact = with_a_fact(ann, claude)
    ann.do(f"facts/{fact.pk}/forget/")
    earlier = len(claude.requests)
    ann.do(f"m/{messages[0].pk}/delete/")
    ann.say("What did you say earlier that you had noted?")
    assert "I have noted [forgotten]" in claude.chats[-1].text
    assert not any("4417" in request.text for request in claude.requests[earlier:])
    assert list(ann.chat.facts.values_list("subject", "value", "quote")) == [("", "ZX-4417", "")]


def test_forgetting_spares_the_rest_of_a_line_that_the_person_wrote(ann, claude):
    _, fact = with_a_fact(ann, claude)
    seen = ann.at.compaction
    ann.do(f"tidy/{seen.pk}/summary/", **{f"line-{seen.value.summary[0].id}": "Gym: ZX-4417."})
    ann.do(f"facts/{fact.pk}/forget/")
    ann.do("tidy/redo/")
    ann.say("Hello")
    assert "Gym: [forgotten]." in claude.chats[-1].text
    ann.do(f"facts/{fact.pk}/unforget/")
    ann.say("Hello")
    assert "Gym: ZX-4417." in claude.chats[-1].text


def test_undoing_forget_brings_the_fact_back(ann, claude):
    _, fact = with_a_fact(ann, claude)
    ann.do(f"facts/{fact.pk}/forget/")
    ann.do(f"facts/{fact.pk}/unforget/")
    ann.say("Hello")
    assert "ZX-4417" in claude.chats[-1].text and "They gave a code." in claude.chats[-1].text


def test_an_edit_beats_earlier_messages_and_a_later_statement_beats_the_edit(ann, claude):
    _, fact = with_a_fact(ann, claude)
    edit(ann, fact, "AB-1")
    claude.script(summaries.reply(facts=[FACT]), to="summary")
    ann.do("tidy/redo/")
    assert values(ann) == ["AB-1"]

    set_policy(facts_every_turns=1)
    later = summaries.fact("locker code", "CD-2", "My locker code is now CD-2.", "identifier")
    claude.script(summaries.reply(facts=[later]), to="summary")
    ann.say("My locker code is now CD-2.")
    assert values(ann) == ["CD-2"]


def test_the_second_of_two_tabs_is_shown_the_first_edit_and_keeps_its_own(ann, claude):
    _, fact = with_a_fact(ann, claude)
    assert edit(ann, fact, "first tab").status_code == 204
    conflict = edit(ann, fact, "second tab").text
    assert "this became “first tab”" in conflict and ">second tab</textarea>" in conflict
    assert values(ann) == ["first tab"]


def test_edits_that_race_a_tidy_survive_it(ann, claude):
    _, fact = with_a_fact(ann, claude)
    compaction = ann.at.compaction
    claude.script(Reply(hold := Hold(), summaries.reply(["Stale."], [FACT])), to="summary")
    ann.post("tidy/redo/")
    hold.wait()
    edit(ann, fact, "AB-1")
    line = compaction.value.summary[1]
    ann.post(f"tidy/{compaction.pk}/summary/", **{f"line-{line.id}": "Beavers, not otters."})
    hold.release()
    settle()
    ann.say("Hello")
    assert ann.at.compaction.tier == "full"
    assert "Beavers, not otters." in claude.chats[-1].text and values(ann) == ["AB-1"]


def test_two_edits_of_one_summary_line_both_survive(ann, claude):
    with_a_fact(ann, claude)
    seen = ann.at.compaction
    for text in ("First tab.", "Second tab."):
        ann.do(f"tidy/{seen.pk}/summary/", **{f"line-{seen.value.summary[1].id}": text})
    texts = [line.text for line in ann.at.compaction.value.summary]
    assert texts == ["They gave a code.", "First tab.", "Second tab."]


def test_an_undo_pauses_soft_triggers(ann, claude):
    set_policy(budget=3500)
    ann.has_said(small_talk(20))
    ann.say("One")
    ann.do(f"tidy/{ann.at.compaction.pk}/undo/")
    ann.say("Two", "Three", "Four")
    assert not ann.at.compaction and small_talk(20)[1] in claude.chats[-1].text


def test_an_undo_that_cannot_fit_is_refused_with_the_reason(ann):
    set_policy(budget=3000)
    ann.has_said(small_talk(60))
    ann.do("tidy/")
    tidy = ann.at.compaction
    response = ann.post(f"tidy/{tidy.pk}/undo/")
    assert response.status_code == 422 and "more than I can be sent" in response.text
    assert ann.at.compaction == tidy


def test_a_pin_that_cannot_fit_is_refused(ann):
    set_policy(budget=1000)
    long, _ = ann.has_said(["word " * 600, "Yes."])
    assert ann.post(f"m/{long.pk}/pin/?on").status_code == 422
    assert not ann.at.pins


def test_a_fact_reaches_other_chats_only_while_it_is_shared(ann, bob, claude):
    _, fact = with_a_fact(ann, claude)
    first = ann.chat_id

    def reaches(person):
        person.chat_id = uuid4()
        person.say("Hello")
        ann.chat_id = first
        return "ZX-4417" in claude.chats[-1].text

    assert not reaches(ann)
    ann.do(f"facts/{fact.pk}/share/?on")
    assert reaches(ann) and not reaches(bob)
    ann.do(f"facts/{fact.pk}/forget/")
    assert not reaches(ann)
    ann.do(f"facts/{fact.pk}/unforget/")
    assert reaches(ann)


def test_forgetting_during_a_tidy_reaches_the_pieces_that_it_has_yet_to_send(ann, claude):
    set_policy(piece_tokens=2000)
    ann.has_said([*small_talk(60), CODE, "Noted.", *small_talk(8, start=60)])
    fact = fact_edits.remember(ann.chat, CODE)
    claude.script(Reply(hold := Hold(), summaries.reply()), to="summary")
    ann.post("tidy/")
    hold.wait()
    ann.post(f"facts/{fact.pk}/forget/")
    hold.release()
    settle()
    assert len(claude.summaries) > 2 and ann.at.compaction
    assert not any("ZX-4417" in request.text for request in claude.summaries[1:])
