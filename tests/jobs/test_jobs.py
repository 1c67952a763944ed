from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.db import transaction
from django.utils import timezone

from chatapp.celery import app
from chatapp.jobs import queue, runner
from chatapp.jobs.models import Job


@pytest.fixture
def broker(db, monkeypatch):
    """The ids handed to Celery. Nothing is really committed, or a live server would sweep it."""
    sent = []
    monkeypatch.setattr(app, "send_task", lambda name, arguments, **_: sent.extend(arguments))
    monkeypatch.setattr(transaction, "on_commit", lambda callback: callback())
    return sent


def work(name):
    with transaction.atomic():
        Group.objects.create(name=name)
        queue.finish()


def fail():
    raise ValueError("Someone's words")


def lose_the_lease_then_work():
    Job.objects.update(attempts=2)
    work("late")


def try_the_next_in_the_lane():
    runner.run(Job.objects.latest("pk").pk)
    assert not done()


def done():
    return list(Group.objects.filter(name__in=["a", "late"]).values_list("name", flat=True))


def lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    queue.sweep()


def test_a_job_delivered_twice_runs_once(broker):
    queue.enqueue(work, lane="one", name="a")
    for _ in range(2):
        runner.run(broker[0])
    assert done() == ["a"]
    assert not Job.objects.exists()


def test_a_job_is_sent_only_when_its_transaction_commits(db, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as on_commit:
        queue.enqueue(work, lane="one", name="a")
    assert len(on_commit) == 1


def test_a_lane_runs_one_job_at_a_time_then_sends_the_next(broker):
    queue.enqueue(try_the_next_in_the_lane, lane="one")
    queue.enqueue(work, lane="one", name="a")
    first, second = broker
    runner.run(first)
    assert broker == [first, second, second]
    assert [job.pk for job in Job.objects.all()] == [second]


def test_the_sweep_hands_out_a_dead_workers_job_once_its_lease_lapses(broker):
    queue.enqueue(work, lane="one", name="a")
    Job.objects.update(status=Job.Status.RUNNING, attempts=1)
    queue.sweep()
    assert len(broker) == 1
    lapse()
    runner.run(broker[1])
    assert done() == ["a"]


def test_the_sweep_sends_one_job_a_lane_and_the_rest_follow(broker):
    for name in ("a", "late", "other"):
        queue.enqueue(work, lane=name if name == "other" else "one", name=name)
    first, _, other = broker
    broker.clear()
    lapse()
    assert broker == [first, other]
    for job_id in broker:
        runner.run(job_id)
    assert not Job.objects.exists()


def test_a_worker_that_lost_its_lease_commits_nothing(broker):
    queue.enqueue(lose_the_lease_then_work, lane="one")
    runner.run(broker[0])
    assert not done()
    assert Job.objects.get().status == Job.Status.RUNNING


def test_a_failing_job_waits_between_tries_and_is_given_up(broker):
    queue.enqueue(fail, lane="one")
    for _ in range(2):
        runner.run(broker[0])
    assert Job.objects.get().attempts == 1
    for _ in range(runner.MAX_ATTEMPTS):
        lapse()
        runner.run(broker[0])
    assert list(Job.objects.values_list("status", "error")) == [("failed", "ValueError")]
    assert not queue.unfinished(fail, lane="one")


def test_a_scheduled_job_replaces_the_one_before_and_waits_for_its_time(broker):
    for name in ("late", "a"):
        queue.schedule(work, lane="one", at=timezone.now() + timedelta(hours=1), name=name)
    job = Job.objects.get()
    runner.run(job.pk)
    assert not done()
    lapse()
    runner.run(job.pk)
    assert done() == ["a"]
