"""A Celery worker inside the web server's process, for when there is no Redis."""

import threading

from chatapp.celery import app


def start_worker() -> None:
    """The worker dies with the process; the sweep hands out again whatever it held."""
    threading.Thread(target=_work, name="celery", daemon=True).start()


def _work() -> None:
    app.WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True).start()
