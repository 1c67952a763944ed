from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from chatapp.jobs.models import Job
from chatapp.llm.models import Spend
from chatapp.memory import contexts
from chatapp.memory.models import Compaction
from chatapp.transcript.models import Chat
from chatapp.tuning.models.figures import Total
from tests.inspecting.pages import text
from tests.inspecting.stored import new_chat, turn
from tests.live import set_policy


def run(*arguments):
    call_command("example_traffic", *arguments, stdout=StringIO(), stderr=StringIO())


def test_it_goes_through_the_engine_and_calls_no_model_even_with_a_key(root, claude):
    set_policy(budget=6000)
    run("--chats=1", "--turns=14")
    chat = Chat.objects.get()
    last = chat.manifests.latest("pk")
    sent = " ".join(words for _, _, words in contexts.sections(last))
    assert chat.facts.first().quote in sent and last.compaction.value.summary[0].text in sent
    assert last.value.sizes.total <= 6000 < last.full_history
    assert not (claude.requests or Spend.objects.exists() or Job.objects.exists())

    response = root.client.get("/admin/")
    assert "Example traffic, not real use" in text(response)
    assert response.context["whole"].replies == 14
    assert sum(response.context["whole"].compactions.values()) == Compaction.objects.count()


def test_it_is_never_counted_with_real_use(root):
    turn(new_chat(), "Hello.")
    run("--chats=1", "--turns=2")
    real, example = root.client.get("/admin/"), root.client.get("/admin/?traffic=example")
    assert (real.context["whole"].replies, example.context["whole"].replies) == (1, 2)
    assert "not real use" in text(example) and "not real use" not in text(real)


def test_running_it_again_replaces_it_and_remove_leaves_the_rest(db):
    real = new_chat()
    turn(real, "Hello.")
    totals = list(Total.objects.values())
    run("--chats=2", "--turns=2")
    run("--chats=2", "--turns=2")
    assert Chat.objects.count() == 3
    run("--remove")
    assert list(Chat.objects.all()) == [real] and list(Total.objects.values()) == totals


def test_no_chats_is_refused():
    with pytest.raises(CommandError, match="at least 1"):
        run("--chats=0")
