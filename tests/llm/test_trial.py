import pytest

from chatapp.llm import completions, trial
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Finished, Loading
from tests.llm.asking import reply, request, spent, start, text, until
from tests.needs import need


@pytest.fixture(scope="module")
def first_reply():
    try:
        yield reply(request("What is the capital of France?", max_output=12))
    except ModelError as error:
        need(error.problem != Problem.TRIAL_UNAVAILABLE, error.detail)
        raise
    finally:
        trial.unload()


def test_the_real_trial_model_answers(first_reply):
    assert "Paris" in text(first_reply)
    assert isinstance(first_reply[-1], Finished)
    assert spent(first_reply).first_context > 7


def test_it_completes_too(first_reply, db):
    answer = completions.complete(request("Tell me a story.", max_output=3), "", purpose="title")
    assert (answer.stop_reason, answer.usage.output) == ("max_tokens", 3)


def test_a_prompt_beyond_its_window_is_too_long(first_reply):
    with pytest.raises(ModelError, match="too_long"):
        reply(request("word " * 9000))


def test_when_its_process_dies_the_reply_fails_and_the_next_starts_another(first_reply):
    writing = start(request("Tell me a long story.", max_output=500), into=(events := []))
    until(lambda: text(events))
    trial.unload()
    assert writing.exception().problem == Problem.TRIAL_UNAVAILABLE
    again = reply(request(max_output=2))
    assert again[0] == Loading(None)
    assert text(again)


def test_a_folder_without_a_model_is_unavailable(settings, tmp_path):
    settings.LOCAL_MODEL = str(tmp_path)
    with pytest.raises(ModelError, match="trial_unavailable"):
        reply()
