import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from chatapp.llm.models import Spend
from chatapp.memory import policies
from chatapp.memory.presets import SUMMARY_ALONE
from chatapp.tuning.lab import policy_file
from compaction.policy import Policy
from compaction.tokens import count
from tests.engine.build import turns


@pytest.fixture
def chats(tmp_path, settings):
    settings.EMBEDDING_MODEL = ""
    texts = ["Book Lisbon.", "Done.", "Actually, book Oslo.", "Done.", *turns(30, 100)]
    messages = [{"role": ["user", "assistant"][n % 2], "content": t} for n, t in enumerate(texts)]
    probes = [
        {"question": "Is it still Lisbon?", "expect": ["Oslo"], "stale": ["Lisbon"]},
        {"question": "Which airline?", "expect": ["never said"]},
    ]
    path = tmp_path / "chats.jsonl"
    path.write_text(json.dumps({"title": "[/trip]", "messages": messages, "probes": probes}))
    return path


def run(*arguments):
    out = io.StringIO()
    call_command("replay", *map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def test_requests_are_written_as_the_api_would_get_them(chats, tmp_path):
    shown = run(chats, "--no-model", "--budget", 2000, "--requests", tmp_path / "out")
    lines = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert [line.get("turn") for line in lines] == [*range(32), None, None]
    assert [line.get("probe") for line in lines[-2:]] == [0, 1]
    for line in lines:
        request = line["request"]
        blocks = request["system"] + [b for m in request["messages"] for b in m["content"]]
        assert count("\n".join(block["text"] for block in blocks)) <= 2000
        assert any("cache_control" in block for block in blocks)
        assert line["chat"] == "[/trip]"
    assert "[/trip]" in shown
    assert "50.0%" in shown


def test_no_model_needs_no_key_account_or_migration(chats, tmp_path):
    env = {
        "PATH": os.environ["PATH"],
        "TIDYCHAT_DATA_DIR": tmp_path,
        "TIDYCHAT_EMBEDDING_MODEL": "",
    }
    command = [
        sys.executable,
        Path(__file__).parents[2] / "manage.py",
        "replay",
        chats,
        "--no-model",
        "--policy=thrifty",
    ]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert "50.0%" in done.stdout
    assert "words alone" in done.stderr


@pytest.mark.django_db
def test_model_tidies_and_its_cost_is_recorded(chats, claude):
    run(chats, "--budget", 4000)
    assert claude.summaries
    assert not claude.chats
    assert set(Spend.objects.values_list("purpose", flat=True)) == {"replay"}


def test_bad_line_is_reported_before_anything_is_written(chats, tmp_path):
    chats.write_text(chats.read_text() + '\n{"messages": 3}')
    with pytest.raises(CommandError, match="Line 2: messages"):
        run(chats, "--no-model", "--requests", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_bad_arguments_get_the_cause(chats, tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        run(tmp_path / "missing", "--no-model")
    with pytest.raises(CommandError, match=r"--budget: .* 256"):
        run(chats, "--no-model", "--budget", 0)
    with pytest.raises(CommandError, match="overwrite"):
        run(chats, "--no-model", "--requests", chats)
    with pytest.raises(CommandError, match="pass --no-model"):
        run(chats)


@pytest.mark.django_db
def test_a_policy_comes_from_a_file_or_by_name_and_can_fail_the_run(chats, tmp_path):
    forgetful = Policy(budget=1000, **SUMMARY_ALONE | {"summary_share": 0.01})
    policies.save_version("forgetful", forgetful)
    (tmp_path / "policy.json").write_text(policy_file.dump("forgetful", forgetful), "utf-8-sig")
    assert "50.0%" in run(chats, "--no-model", "--policy", "balanced", "--fail-under", 50)
    for policy in ("forgetful", tmp_path / "policy.json"):
        with pytest.raises(CommandError, match=r"0\.00% of the probes were kept.* under 50%"):
            run(chats, "--no-model", "--policy", policy, "--fail-under", 50)


@pytest.mark.django_db
def test_a_guard_that_could_not_work_is_refused(chats):
    with pytest.raises(CommandError, match=r"no file and no policy.*thrifty"):
        run(chats, "--no-model", "--policy", "thirsty")
    with pytest.raises(CommandError, match="Extra inputs"):
        run(chats, "--no-model", "--policy", chats)
    with pytest.raises(CommandError, match="from 0 to 100"):
        run(chats, "--no-model", "--fail-under", "nan")
    chats.write_text('{"messages": [{"role": "user", "content": "Hello"}]}')
    with pytest.raises(CommandError, match="needs probes"):
        run(chats, "--no-model", "--fail-under", 90)
