"""The Celery application, found by `celery -A chatapp worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")
# Django's checks query the database, and a worker must start even while that is away.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("tidychat", include=["chatapp.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery would otherwise connect to the database anew for every task.
app.conf["CELERY_DB_REUSE_MAX"] = 10_000
