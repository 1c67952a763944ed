"""The process that imports one upload: `python -m` this, with its id and the database's name."""

import os
import sys
import time
from dataclasses import asdict

import django
from django.conf import settings
from django.utils import translation

from chatapp import priority

_REPORT_SECONDS = 0.5


def main(import_id: str, database: str) -> None:
    priority.lower()
    parent = os.getppid()
    os.environ["DJANGO_SETTINGS_MODULE"] = "chatapp.settings"
    settings.DATABASES["default"]["NAME"] = database
    django.setup()
    from chatapp.transfer.importing import Importer, Report
    from chatapp.transfer.models import Import

    wanted = Import.objects.filter(pk=import_id)
    due = 0.0

    def on_progress(report: Report) -> None:
        nonlocal due
        if time.monotonic() >= due:
            if os.getppid() != parent or not wanted.update(progress=asdict(report)):
                sys.exit()
            due = time.monotonic() + _REPORT_SECONDS

    if upload := wanted.select_related("owner").first():
        with translation.override(upload.language):
            report = Importer(upload.owner, on_progress).run(upload.path)
        wanted.update(status=Import.Status.ENDED, progress=asdict(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
