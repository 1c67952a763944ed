import socket
import subprocess
import sys

from chatapp.llm import catalog
from chatapp.llm.models import Price


def test_limits_come_from_the_server_and_are_kept(claude):
    claude.options.window, claude.options.max_output = 9000, 700
    model = catalog.model()
    assert (model.name, model.window, model.max_output) == ("claude-sonnet-5-6", 9000, 700)
    claude.options.window = 1
    assert catalog.model() == model


def test_without_the_models_api_an_unknown_model_is_taken_to_be_small(claude):
    claude.options.lacks = {"models"}
    assert catalog.model().window == 1_000_000
    assert catalog.model("acme/llama").window == 32_768


def test_a_silent_server_does_not_hold_up_a_look_up(claude, settings, monkeypatch):
    monkeypatch.setattr(catalog, "LOOKUP_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.ANTHROPIC_BASE_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert catalog.model().window == 1_000_000


def test_a_chat_begun_on_the_trial_model_moves_to_the_connected_one(claude, settings):
    assert catalog.model(settings.LOCAL_MODEL).name == settings.CHAT_MODEL


def test_with_nothing_set_there_is_only_the_trial_model(settings):
    assert catalog.is_trial()
    assert catalog.choices() == [catalog.model("claude-opus-5-6").name] == [settings.LOCAL_MODEL]


def test_the_picker_offers_no_model_that_would_escape_the_quotas(claude, settings, db):
    claude.options.models = ("unpriced", "priced-20270101", "default")
    settings.CHAT_MODEL = "default"
    catalog.warm_up()
    assert catalog.choices() == ["default", "unpriced", "priced-20270101"]
    for name in ("default", "priced", "not-served"):
        Price.objects.create(model=name, input=1, output=1, cache_read=1, cache_write=1)
    assert catalog.choices() == ["default", "priced"]


def test_starting_imports_no_model_library():
    program = """
import django, sys
django.setup()
from chatapp.llm import catalog, embedding, replies, summariser
catalog.warm_up(), catalog.model(), embedding.if_loaded()
print(*sys.modules.keys() & {"anthropic", "fastembed", "huggingface_hub", "mistralrs"})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
