import logging

from django.db import Error, close_old_connections

from chatapp.celery import app
from chatapp.jobs import runner

logger = logging.getLogger(__name__)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    try:
        runner.run(job_id)
    except Error:
        logger.warning("The database did not answer; job %s waits for a sweep.", job_id)
