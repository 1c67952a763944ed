import re
from html import unescape

from chatapp.transcript.models import Chat
from tests import summaries
from tests.live import small_talk
from tests.loopback import Fail


def restart(person, *wanted, **data):
    dialog = person.get("restart/").text
    boxes = re.findall(r'name="fact" value="(.+?)" checked>(.+?)</label>', dialog, re.DOTALL)
    ticked = [unescape(value) for value, label in boxes if any(word in label for word in wanted)]
    assert len(ticked) == len(wanted)
    form = {"once": re.search(r'name="once" value="(.+?)"', dialog)[1], "fact": ticked, **data}
    address = person.post("restart/", **form)["HX-Redirect"]
    assert person.post("restart/", **form)["HX-Redirect"] == address
    person.chat_id = address.split("/")[2]


def test_a_late_fact_is_offered_with_the_summariser_down(ann, claude):
    ann.has_said(["I'm allergic to peanuts.", "Noted.", *small_talk(8)])
    ann.do("tidy/")
    claude.respond(lambda request: Fail("key") if request.kind == "summary" else None)
    ann.say("I prefer window seats.")
    old, facts = ann.chat, ann.at.facts

    restart(ann, "window seats")
    ann.say("Hello")
    assert "window seats" in claude.chats[-1].text and "peanuts" not in claude.chats[-1].text
    assert Chat.objects.count() == 2
    assert ann.chat.restarted_from == old
    ann.chat_id = old.pk
    assert (ann.chat.revision, ann.at.facts) == (old.revision, facts)


def test_the_summary_comes_along_without_the_facts_that_were_left(ann, claude):
    ann.has_said(["I'm allergic to peanuts.", "Noted.", *small_talk(8)])
    allergy = summaries.fact("allergy", "peanuts", "I'm allergic to peanuts.", "constraint")
    claude.script(summaries.reply(["Otters came up.", "So did peanuts."], [allergy]), to="summary")
    ann.do("tidy/")
    restart(ann, summary="on")
    ann.say("Hello")
    assert "Otters came up." in claude.chats[-1].text and "peanuts" not in claude.chats[-1].text
