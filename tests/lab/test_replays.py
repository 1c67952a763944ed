"""Free replays: setting up, running, stopping and promoting."""

import psutil
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chatapp.jobs.models import Job
from chatapp.memory import policies
from chatapp.tuning.lab import process, running
from chatapp.tuning.models.replays import Replay, Run
from compaction.policy import Policy
from tests.lab.build import act, chat_line, set_up, small, stored_chat, submit, table, upload, work


def after_run(monkeypatch, number, happening):
    """Have something happen once that many runs are stored."""
    run = running._Host.run

    def watched(*arguments):
        run(*arguments)
        if Run.objects.count() == number:
            happening()

    monkeypatch.setattr(running._Host, "run", watched)


def test_a_sweep_runs_each_value_and_one_click_promotes_it(pat):
    sweep = {"swept_field": "budget", "values": "600, 5000"}
    replay = work(set_up(pat, small(), file=upload(chat_line()), **sweep))
    low, high, *baselines = table(pat, replay)
    assert (low["Contender"], high["Contender"], len(baselines)) == (
        "Budget 600",
        "Budget 5,000",
        3,
    )
    assert float(low["Tokens per turn"]) <= 600 < float(high["Tokens per turn"])

    pat.client.post(f"/admin/tuning/replay/promote/{replay.contenders.first().pk}/")
    promoted = policies.for_user(pat.user.pk)
    assert (str(promoted), promoted.value) == ("small v2", Policy(budget=600))


def test_a_stored_chat_is_replayed_as_it_was_and_left_alone(pat):
    ann = stored_chat()
    replay = set_up(pat, small(), chats=ann.chat_id)
    revision = ann.chat.revision
    rows = table(pat, work(replay))
    assert {row["Turns"] for row in rows} == {"30"} and int(rows[0]["Probes"]) > 20
    assert float(rows[0]["Tidies per 100 turns"]) > 0
    assert (ann.chat.revision, ann.chat.compactions.count()) == (revision, 0)


def test_a_cancelled_replay_compares_only_chats_that_all_finished(pat, monkeypatch):
    replay = set_up(pat, small(), file=upload(chat_line(12), chat_line(15)))
    after_run(monkeypatch, 5, lambda: act(pat, replay, "cancel"))
    assert work(replay).status == "cancelled"
    assert {row["Turns"] for row in table(pat, replay)} == {"12"}

    act(pat, replay, "start")
    assert work(replay).status == "done"
    assert {row["Turns"] for row in table(pat, replay)} == {"27"}


def test_after_a_crash_the_job_goes_on_from_the_last_stored_run(pat, monkeypatch):
    replay = set_up(pat, small(), file=upload(chat_line(12)))
    after_run(monkeypatch, 2, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        work(replay)
    kept = set(Run.objects.values_list("pk", flat=True))
    assert work(replay).status == "done"
    assert kept < set(Run.objects.values_list("pk", flat=True)) and Run.objects.count() == 4


def test_a_job_that_gave_up_shows_as_failed(pat):
    replay = set_up(pat, small(), file=upload(chat_line(2)))
    assert "Waiting its turn" in pat.client.get(replay.get_absolute_url()).text
    Job.objects.update(status=Job.Status.FAILED)
    assert "It broke off" in pat.client.get(replay.get_absolute_url()).text


def test_a_chat_deleted_in_mid_replay_is_left_out(pat, monkeypatch):
    owners = {owner.chat_id: owner for owner in (stored_chat("ann", 8), stored_chat("bob", 8))}
    replay = set_up(pat, small(), chats=list(owners))
    after_run(monkeypatch, 1, owners[replay.samples.first().chat_id].chat.delete)
    work(replay)
    monkeypatch.undo()
    assert Job.objects.filter(lane="replays").count() == 2 and work(replay).status == "done"
    assert "1 deleted since" in pat.client.get(replay.get_absolute_url()).text


def test_the_engine_works_in_a_process_of_lower_priority_that_ends_with_the_replay(
    pat, monkeypatch
):
    def children():
        return [c for c in psutil.Process().children() if process.__name__ in c.cmdline()]

    seen = []
    after_run(monkeypatch, 1, lambda: seen.extend(child.nice() for child in children()))
    work(set_up(pat, small(), file=upload(chat_line(2))))
    assert seen == [min(19, psutil.Process().nice() + 10)] and not children()


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({}, "Tick some chats or upload a file"),
        ({"file": (chat_line(2) + "\n{").encode()}, "Line 2: this is not valid JSON"),
        ({"file": b"\n\n"}, "has no chats"),
        ({"file": (chat_line(1) + "\n").encode() * 201}, "at most 200 chats"),
        ({"swept_field": "budget", "values": "8,000"}, "no comma inside a number"),
        ({"swept_field": "budget", "values": "12"}, "greater than or equal to 256"),
        ({"swept_field": "pinned_prompt", "values": "guess"}, "Select a valid choice"),
        ({"swept_field": "recent_share", "values": "0.9"}, "more than the whole budget"),
        ({"use_model": "on", "file": chat_line(2).encode()}, "trial model cannot summarise"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_order_is_refused_with_its_cause(pat, fields, why):
    content = fields.get("file") or ("values" in fields and chat_line(2).encode())
    file = {"file": SimpleUploadedFile("chats.jsonl", content)} if content else {}
    assert why in str(submit(pat, small(), **fields | file).context["form"].errors)
    assert not Replay.objects.exists()


def test_an_export_keeps_text_as_text(rita):
    texts = ["=1+1", "@SUM(A1)", "-2", "007", "\t=x", 'a "b",\nc', "预算"]
    probes = [{"question": "Which?", "expect": [text + "0"]} for text in texts]
    replay = work(set_up(rita, small("=evil"), file=upload(chat_line(2, probes))))
    expected = [row["Expected"] for row in table(rita, replay, "missed")]
    assert expected == [*(f"'{text}0" for text in texts[:5]), 'a "b",\nc0', "预算0"]
    assert table(rita, replay)[0]["Contender"] == "'=evil v1"
