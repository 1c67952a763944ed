import re

import pytest
from django.core.management import CommandError, call_command

from chatapp.llm.models import Spend
from tests.loopback import Fail, Reply, Think, Use

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _no_embedder(settings):
    settings.EMBEDDING_MODEL = ""


def failing(capsys):
    with pytest.raises(CommandError):
        call_command("doctor")
    return capsys.readouterr().out


def read_the_result(request):
    return Reply(Use("read_item", handle=re.search(r"handle ([^,]+),", request.last)[1]))


def test_a_healthy_set_up_passes(claude, capsys):
    claude.script("Paris.", Reply(Think(), Use("search_history", query="budget")), read_the_result)
    call_command("doctor")
    assert re.findall(r"^ok +(Reply|Tools|Tidy)", capsys.readouterr().out, re.M) == [
        "Reply",
        "Tools",
        "Tidy",
    ]
    assert "650 euros" in claude.chats[-1].last
    assert Spend.objects.filter(purpose="doctor").count() == 2 + len(claude.summaries)


def test_a_server_with_only_plain_messages_passes(claude, capsys):
    claude.options.lacks = {"models", "tools", "output_config"}
    call_command("doctor")
    assert "wrote a summary" in capsys.readouterr().out


def test_a_refused_key_is_named_but_not_shown(claude, settings, capsys):
    claude.script(Fail("key", f"{settings.ANTHROPIC_API_KEY} is not valid"))
    report = failing(capsys)
    assert "Fix: Set ANTHROPIC_API_KEY" in report
    assert settings.ANTHROPIC_API_KEY not in report


def test_an_unknown_tidy_model_names_its_setting(claude, settings, capsys):
    settings.TIDY_MODEL = "no-such-model"
    assert "Fix: Set TIDYCHAT_TIDY_MODEL" in failing(capsys)


def test_a_summariser_that_writes_nonsense_fails(claude, capsys):
    claude.respond(lambda request: "A limerick." if request.kind == "summary" else None)
    assert "no usable summary" in failing(capsys)
