import json
import uuid

import pytest

from chatapp.llm import completions
from chatapp.llm.models import Spend
from chatapp.llm.summariser import ModelSummariser
from compaction.inputs import SummariserDown
from tests.llm.asking import request
from tests.loopback import Fail, Hold, Reply, Think

pytestmark = pytest.mark.django_db

SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}, "additionalProperties": False}


def summarise(**options):
    return ModelSummariser(**options).complete(request(schema=SCHEMA))


def test_a_summary_is_structured_and_entered_in_the_ledger(claude, admin_user):
    claude.script('{"a": 1}', to="summary")
    answer = summarise(user_id=admin_user.id, chat_id=(chat_id := uuid.uuid4()))
    [asked], spend = claude.summaries, Spend.objects.get()
    assert (answer.text, answer.stop_reason) == ('{"a": 1}', "end_turn")
    assert asked.body["output_config"]["format"]["schema"] == SCHEMA
    assert (spend.user, spend.chat_id, spend.purpose) == (admin_user, chat_id, "tidy")
    assert (spend.model, spend.input_tokens) == ("claude-haiku-5-5", asked.tokens)


def test_an_answer_that_was_cut_off_says_so_and_is_billed(claude):
    claude.script(Reply(Think(), stop_reason="max_tokens"), to="summary")
    answer = summarise()
    assert (answer.text, answer.stop_reason) == ("", "max_tokens")
    assert Spend.objects.get().output_tokens > 0


def test_thinking_does_not_use_up_a_short_answer(claude):
    for name in ("claude-haiku-5-5", "claude-sonnet-5-6"):
        completions.complete(request(max_output=20), name, purpose="title")
    optional, always = claude.titles
    assert optional.body["thinking"] == {"type": "disabled"}
    assert always.body["max_tokens"] > 1000


def test_a_server_without_structured_output_is_asked_for_json_in_words(claude):
    claude.options.lacks = {"output_config", "models"}
    claude.respond(lambda _: 'Here it is:\n```json\n{"a": 1}\n```')
    assert [json.loads(summarise().text) for _ in range(2)] == [{"a": 1}] * 2
    assert ["output_config" in each.body for each in claude.summaries] == [True, False, False]
    assert json.dumps(SCHEMA) in claude.summaries[-1].system


def test_a_failure_reaches_the_engine_without_the_servers_words(claude):
    claude.script(Fail("overloaded", "my secret plan"), to="summary")
    with pytest.raises(SummariserDown, match="overloaded") as caught:
        summarise()
    assert "secret" not in str(caught.value)


def test_a_summary_has_a_deadline(claude, monkeypatch):
    monkeypatch.setattr(completions, "DEADLINE_SECONDS", 0.5)
    claude.script(Reply(Hold()), to="summary")
    with pytest.raises(SummariserDown, match="stopped responding"):
        summarise()
    assert claude.summaries[0].dropped.wait(10)
