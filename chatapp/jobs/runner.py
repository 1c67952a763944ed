"""Running one job under a lease."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils.module_loading import import_string

from chatapp.jobs.models import Job
from chatapp.jobs.queue import LEASE, Superseded, dispatch, lease, running

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5


def run(job_id: int) -> None:
    job = _claim(job_id)
    if job is None:
        return
    # Once the lease has lapsed and another worker has the job, this matches nothing.
    mine = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    if job.attempts > MAX_ATTEMPTS:
        mine.update(status=Job.Status.FAILED)
    else:
        _attempt(job, mine)
    waiting = Job.objects.filter(lane=job.lane, status=Job.Status.QUEUED, held=False)
    if following := waiting.order_by("pk").values_list("pk", flat=True).first():
        dispatch(following)


def _claim(job_id: int) -> Job | None:
    queued = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED, held=False)
    # If the lane is busy, the job that holds it dispatches the next.
    with suppress(IntegrityError), transaction.atomic():
        if queued.update(
            status=Job.Status.RUNNING, attempts=F("attempts") + 1, lease_until=lease()
        ):
            return Job.objects.get(pk=job_id)
    return None


def _attempt(job: Job, mine: QuerySet[Job]) -> None:
    token = running.set(mine)
    try:
        with _renewing(mine):
            import_string(job.function)(**job.arguments)
    except Superseded:
        logger.warning("Job %s (%s) went to another worker.", job.pk, job.function)
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job.pk, job.function)
        mine.update(
            status=Job.Status.QUEUED, held=True, error=type(error).__name__, lease_until=lease()
        )
    else:
        mine.delete()
    finally:
        running.reset(token)


@contextmanager
def _renewing(mine: QuerySet[Job]) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(Error):
                mine.update(lease_until=lease())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
