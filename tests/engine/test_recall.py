from datetime import timedelta

import pytest

from compaction import recall
from compaction.memory import Compaction
from compaction.policy import Policy
from compaction.recall.need import Need, need
from compaction.replay import Transcript
from compaction.tokens import count
from tests.engine.build import START, fact, prose, setup, snapshot
from tests.engine.topics import TopicEmbedder

FILLER = [prose(30, seed) for seed in range(60)]


def days(*contents, embedder=None):
    """A chat with a list of messages for each day."""
    transcript = Transcript(embedder=embedder)
    for day, texts in enumerate(contents):
        for at, text in enumerate(texts):
            transcript.add("assistant" if at % 2 else "user", text, START + timedelta(days=day))
    return transcript


def recalled(transcript, question, tokens=150, **settings):
    before = len(transcript.messages) - 2
    view = snapshot(transcript, Compaction(verbatim_from=before))
    message = transcript.draft("user", question, transcript.messages[-1].created_at)
    spans = recall.recall(message, view, setup(**settings), before=before, tokens=tokens)
    return [transcript.messages[s.message_id - 1].text[s.start : s.end] for s in spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thanks, that works!", Need.NONE),
        ("好的，谢谢", Need.NONE),
        ("How do I sort a list in Python?", Need.LIGHT),
        ("Write a haiku about rain.", Need.LIGHT),
        ("Why does this fail?\n```\n# as we discussed earlier\n```", Need.LIGHT),
        ("Good. How far is it?", Need.LIGHT),
        ("帮我写一首诗", Need.LIGHT),
        ("What did we decide about hosting?", Need.FULL),
        ("How long is my commute?", Need.FULL),
        ("Use the colours you suggested.", Need.FULL),
        ("上次说的酒店叫什么？", Need.FULL),
    ],
)
def test_need(text, expected):
    assert need(text, Policy()) is expected


def test_answer_comes_with_its_question():
    said = ["Who repairs the boiler?", "Call Imran on 555 0142."]
    assert set(said) <= set(recalled(days(FILLER, said, FILLER), "Who did I ask about the boiler?"))


def test_later_correction_comes_after_what_it_corrects():
    said = ["Book the hotel in Lisbon.", "Done.", *FILLER[:4], "Actually, make it Oslo."]
    found = recalled(days(FILLER, said, FILLER), "Is my hotel still in Lisbon?", tokens=29)
    assert found == [said[0], said[-1]]


def test_correction_weeks_later_comes_too():
    old, new = "My gym locker code is 4471.", "The gym changed my locker, the code is 9902."
    found = recalled(days([old], FILLER, [new], FILLER), "Is my locker code 4471?", tokens=55)
    assert found == [old, new]


@pytest.mark.parametrize(
    "when", ["on 6 January", "on Jan 6th, 2026", "on 2026-01-06", "1月6日", "yesterday"]
)
def test_day_is_found_by_its_date(when):
    transcript = days(FILLER, ["Painted the fence."], FILLER)
    assert "Painted the fence." in recalled(transcript, f"What did I do {when}?")


def test_chinese_subject_named_once_carries_to_its_details():
    other = ["你知道颐和园吗？", "知道，很漂亮。", "门票多少钱？", "30元。"] * 10
    said = ["你去过天坛吗？", "去过。", "门票多少钱？", "15元。"]
    assert "15元。" in recalled(days(other, said, other), "之前说的天坛门票是多少？", tokens=80)


def test_long_reply_gives_the_passage_not_the_whole():
    reply = "\n\n".join([*map(prose, [60] * 8), "Set the timeout to 45 seconds.", prose(90)])
    found = " ".join(recalled(days(["Help?", reply], FILLER), "What timeout did you suggest?"))
    assert "45 seconds" in found
    assert count(found) < 150


def test_preference_is_found_by_meaning_alone():
    embedder = TopicEmbedder()
    said = ["I am allergic to peanuts.", "Noted.", "I love my bicycle."]
    transcript = days(FILLER, said, FILLER, embedder=embedder)
    found = recalled(transcript, "Suggest a restaurant.", 2000, embedder=embedder)
    assert found == said[:2]


@pytest.mark.parametrize("text", ["Thanks!", "Write a haiku about rain.", "Who was Napoleon?"])
def test_message_that_does_not_need_the_past_gets_none(text):
    assert recalled(days(FILLER, FILLER), text, tokens=2000) == []


def test_recent_turns_are_not_recalled():
    assert recalled(days(FILLER, ["My cat is Miso.", "Nice."]), "Who is my cat?") == []


def test_room_is_in_the_models_tokens():
    found = recalled(days(FILLER), "What did I say about the river?", 400, token_ratio=2)
    assert 100 < sum(map(count, found)) <= 200


def test_policy_can_switch_recall_off():
    assert recalled(days(FILLER), "What did I say about the river?", recall=False) == []


def test_search_gives_the_best_first_and_nothing_for_no_match():
    view = snapshot(days(FILLER, ["A zebra.", "No."], FILLER, ["A zebra crossing."]))
    found = recall.search("zebra crossing", view, setup(), limit=5)
    assert [span.message_id for span in found] == [123, 61]
    assert recall.search("giraffe", view, setup(), limit=5) == []
    assert recall.search("zebra", snapshot(days()), setup(), limit=5) == []


def further(text, facts, tokens=200, **settings):
    message = Transcript().draft("user", text, START)
    chosen = recall.relevant_facts(message, facts, setup(**settings), tokens=tokens)
    return [one.subject for one in chosen]


def test_further_facts_go_by_meaning_or_by_words():
    facts = [fact("diet", "vegan"), fact("hobby", "violin"), fact("table", "by the window")]
    found = further("Book a dinner table.", facts, embedder=TopicEmbedder())
    assert found == ["diet", "table"]
    assert further("Thanks!", facts, embedder=TopicEmbedder()) == []


def test_instruction_goes_before_other_facts_when_room_is_short():
    facts = [fact("units", "use metric", "instruction"), fact("oven", "electric", "profile")]
    assert further("How hot should the oven be?", facts, tokens=10) == ["units"]


def test_facts_are_embedded_once():
    embedder, facts = TopicEmbedder(), [fact("diet", "vegan")]
    for text in ("Plan a dinner.", "Plan a ride."):
        further(text, facts, embedder=embedder)
    assert embedder.texts.count("diet: vegan") == 1
