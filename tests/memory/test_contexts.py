from dataclasses import replace

from chatapp.llm import embedding, wire
from chatapp.llm.summariser import ModelSummariser
from chatapp.memory import contexts, indexing, stored
from chatapp.memory.models import Manifest
from compaction.replay import Session
from compaction.request import Usage
from tests import summaries
from tests.live import set_policy, small_talk

SAID = [
    "I am planning a garden.",
    "I'm allergic to peanuts.",
    "My neighbour's tortoise, Archibald, escaped under the fence last spring.",
    "The budget is 400 euros.",
    *small_talk(9)[::2],
    "Actually, the budget is 650 euros.",
    "What was the name of the tortoise that I mentioned earlier?",
]


def test_live_chat_sends_what_replay_says_it_would(ann, claude):
    set_policy(budget=2500)
    claude.options.reply_tokens = 150
    ann.has_said([])
    embedding.embedder()
    session = Session(replace(ann.at.setup, summariser=ModelSummariser()))
    ann.say(*SAID)
    live, messages = [request.body for request in claude.chats], ann.messages
    assert ann.chat.compactions.count() > 1 and messages[-1].manifest.recalled

    for body, question, reply in zip(live, messages[::2], messages[1::2], strict=True):
        request = session.ask(question.value.parts, question.created_at).request
        assert body == body | wire.to_wire(request, body["model"])
        session.answer(
            reply.value.parts, reply.created_at, stored.load(Usage, reply.manifest.usage)
        )


def test_what_each_reply_saw_is_rebuilt_exactly_after_the_memory_has_moved_on(ann, claude):
    set_policy(budget=2500, pinned_prompt="Be brief.")
    claude.options.reply_tokens = 150
    ann.say(*SAID)
    fact = next(iter(ann.at.facts.values()))
    ann.do(f"facts/{fact.pk}/forget/")
    set_policy(pinned_prompt="Be wordy.")
    for sent, manifest in zip(claude.chats, Manifest.objects.order_by("pk"), strict=True):
        texts = [text for part, _, text in contexts.sections(manifest) if part != "tools"]
        assert "\n\n".join(texts) == sent.text


def test_a_long_backlog_is_found_by_words_and_then_by_meaning(ann, claude):
    ann.has_said([*small_talk(3), "My puppy chewed the sofa.", "Oh dear.", *small_talk(60, 3)])
    indexing.wake(ann.chat_id)
    claude.script(summaries.reply(), to="summary")
    ann.do("tidy/")
    assert not ann.chat.passages.filter(vector=b"").exists()
    ann.say("Which furniture did I say that my dog had ruined?")
    assert "My puppy chewed the sofa." in claude.chats[-1].text


def test_without_an_embedder_words_alone_serve(ann, claude, settings):
    settings.EMBEDDING_MODEL = ""
    ann.has_said(
        [*small_talk(3), "我家的猫叫团子，是去年在杭州领养的。", "真可爱。", *small_talk(30, 3)]
    )
    indexing.wake(ann.chat_id)
    claude.script(summaries.reply(), to="summary")
    ann.do("tidy/")
    ann.say("我之前说过的猫是在哪里领养的？")
    assert "是去年在杭州领养的" in claude.chats[-1].text
