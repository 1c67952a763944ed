from tests.live import settle


def test_with_no_key_the_local_model_answers_and_rules_tidy(ann, claude, settings):
    settings.ANTHROPIC_API_KEY = settings.ANTHROPIC_BASE_URL = ""
    assert "trial model" in ann.client.get("/").text
    ann.send("I'm allergic to peanuts. What is the capital of France?")
    settle(seconds=500)
    assert "Paris" in ann.chat.leaf.value.text
    ann.say("Name one colour.", "Name one animal.")
    ann.do("tidy/")
    assert ann.at.compaction.value.compactor == "rules"
    assert [fact.value for fact in ann.at.facts.values()] == ["peanuts"]
    assert not claude.requests
