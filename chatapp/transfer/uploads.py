"""An export that comes through the page: kept on disk, imported by a job, then removed."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext as _

from chatapp import priority
from chatapp.accounts.refusal import Refused
from chatapp.jobs import queue
from chatapp.transcript.parts import storable
from chatapp.transfer import archive, limits
from chatapp.transfer.models import Import, folder

#: How many ended imports the page keeps.
KEPT = 10
_BLOCK = 1 << 20
_ABANDONED_SECONDS = 3600


def receive(owner: User, name: str, body: HttpRequest, size: int) -> None:
    """Raises `Refused`. A file that is too large is refused before any of it is read."""
    archive.check_size(size)
    waiting = owner.imports.exclude(status=Import.Status.ENDED)
    if waiting.aggregate(size=Sum("size", default=0))["size"] + size > limits.FILE:
        raise Refused(_("Wait for your other imports to end first."))
    partial = _new_file(folder(owner.pk))
    try:
        with partial.open("wb") as file:
            while block := body.read(_BLOCK):
                file.write(block)
        if partial.stat().st_size != size:
            raise Refused(_("The upload was cut off. Try again."))
        with transaction.atomic():
            upload = owner.imports.create(
                name=storable(name)[-255:], size=size, language=translation.get_language() or ""
            )
            partial.replace(upload.path)
            # One lane for everyone, so that imports take one core between them.
            queue.enqueue(run, lane="import", import_id=upload.pk)
    finally:
        partial.unlink(missing_ok=True)
    old = owner.imports.filter(status=Import.Status.ENDED).order_by("-pk")[KEPT:]
    Import.objects.filter(pk__in=list(old.values_list("pk", flat=True))).delete()


def _new_file(inside: Path) -> Path:
    """A server that is killed during an upload leaves its start behind, until now."""
    inside.mkdir(parents=True, exist_ok=True)
    for left in inside.parent.glob("*/*.part"):
        with suppress(FileNotFoundError):
            if left.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                left.unlink()
    with tempfile.NamedTemporaryFile(dir=inside, suffix=".part", delete=False) as file:
        return Path(file.name)


def run(import_id: int) -> None:
    """Another process does the work, so that live replies share no interpreter with it."""
    unfinished = Import.objects.filter(pk=import_id).exclude(status=Import.Status.ENDED)
    if unfinished.update(status=Import.Status.RUNNING):
        database = str(connection.settings_dict["NAME"])
        command = [sys.executable, "-m", "chatapp.transfer.process", str(import_id), database]
        environment = os.environ | {"TIDYCHAT_DATA_DIR": str(settings.DATA_DIR)}
        # It ends with this process, and is resumed.
        subprocess.run(command, cwd=settings.PACKAGE_DIR.parent, env=environment, **priority.APART)
    if upload := unfinished.first():
        with translation.override(upload.language):
            upload.report.fail("", _("The import broke off. Import the file again to finish it."))
        unfinished.update(status=Import.Status.ENDED, progress=asdict(upload.report))
    if upload := Import.objects.filter(pk=import_id).first():
        upload.path.unlink(missing_ok=True)


def on_import_deleted(*, instance: Import, **_: object) -> None:
    path = instance.path
    transaction.on_commit(lambda: path.unlink(missing_ok=True))
