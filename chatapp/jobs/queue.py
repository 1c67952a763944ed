"""Queueing jobs. The row is the truth; Celery only carries its id, and may lose or repeat it."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from chatapp.celery import app
from chatapp.jobs.models import Job
from chatapp.prepared import prepared

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)

#: The row of the job that this thread is running, for as long as no other worker has claimed it.
running: ContextVar[QuerySet[Job] | None] = ContextVar("running", default=None)


class Superseded(Exception):
    """This worker's lease lapsed and the job went to another, whose result is the one to keep."""


def lease() -> datetime:
    return timezone.now() + LEASE


def enqueue(function: Callable[..., object], *, lane: str, **arguments: Any) -> None:
    """Call a module-level function in the background, after this transaction commits.

    It may run more than once. Arguments are JSON.
    """
    job = _create(function, lane=lane, arguments=arguments, lease_until=lease())
    transaction.on_commit(lambda: dispatch(job.pk))


def enqueue_once(function: Callable[..., object], *, lane: str, **arguments: Any) -> None:
    """Unless such a job has yet to start, and so will see what has changed until now."""
    if (Job.Status.QUEUED,) not in _statuses(_name(function), lane):
        enqueue(function, lane=lane, **arguments)


def schedule(function: Callable[..., object], *, lane: str, at: datetime, **arguments: Any) -> None:
    """Have the sweep queue it at that time, in place of any such job that is still waiting."""
    unfinished(function, lane=lane).filter(status=Job.Status.QUEUED).delete()
    _create(function, lane=lane, arguments=arguments, lease_until=at, held=True)


def _create(function: Callable[..., object], **fields: Any) -> Job:
    return Job.objects.create(function=_name(function), **fields)


def finish() -> None:
    """End the running job in this transaction, so that its work is committed at most once."""
    if (mine := running.get()) is not None:
        if not mine.delete()[0]:
            raise Superseded
        transaction.on_commit(lambda: running.set(None))


def unfinished(function: Callable[..., object], *, lane: str) -> QuerySet[Job]:
    return _unfinished(_name(function), lane)


def is_pending(function: Callable[..., object], *, lane: str) -> bool:
    return bool(_statuses(_name(function), lane))


@prepared
def _statuses(function: str, lane: str) -> QuerySet[Job, tuple[str]]:
    return _unfinished(function, lane).values_list("status")


def _unfinished(function: str, lane: str) -> QuerySet[Job]:
    return Job.objects.filter(function=function, lane=lane).exclude(status=Job.Status.FAILED)


def dispatch(job_id: int) -> None:
    try:
        app.send_task("run_job", [job_id], retry=False)
    except OperationalError, RedisError:
        logger.warning("The broker is unreachable; job %s waits for the next sweep.", job_id)


def broker_answers() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError, RedisError:
        return False
    return True


def sweep() -> None:
    """Hand out again what a dead worker held, and what never reached the broker.

    Only the first of each lane, which sends for the next: a backlog must not flood the broker.
    """
    lapsed = Job.objects.filter(lease_until__lt=timezone.now()).exclude(status=Job.Status.FAILED)
    lanes = lapsed.values("lane").annotate(first=Min("pk"))
    if firsts := sorted(lane["first"] for lane in lanes):
        lapsed.update(status=Job.Status.QUEUED, held=False, lease_until=lease())
        for job_id in firsts:
            dispatch(job_id)


def _name(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__name__}"
