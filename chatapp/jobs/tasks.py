from django.db import close_old_connections

from chatapp.celery import app
from chatapp.jobs import runner


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    runner.run(job_id)
