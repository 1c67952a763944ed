"""A backup is a zip of a SQLite database and the uploads, whichever store it was taken from."""

import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import F, Max
from django.db.utils import ConnectionHandler

from chatapp.datadir import DATABASE, UPLOADS
from chatapp.memory.models import Memory
from chatapp.operations import copying, database


def write(path: Path) -> None:
    """The file appears only once it is whole, and only its owner can read it."""
    with _scratch(settings.DATA_DIR) as folder, _scratch(path.parent) as beside:
        _snapshot(folder)
        partial = beside / path.name
        partial.touch(mode=0o600)
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.write(folder / DATABASE, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            # After the rows, so that every upload that they name is already on disk.
            for upload in _uploads(settings.DATA_DIR):
                with suppress(FileNotFoundError):
                    archive.write(settings.DATA_DIR / upload, upload)
        partial.replace(path)


def _snapshot(folder: Path) -> None:
    live = connections["default"]
    if live.vendor == "sqlite":
        live.cursor().execute("VACUUM INTO %s", [str(folder / DATABASE)])
        with _opened(folder) as copy:
            copy.cursor().execute("PRAGMA secure_delete=ON")
            copy.cursor().execute("DELETE FROM django_session")
        return
    if database.is_behind():
        raise CommandError("This database is from an earlier release. Back it up with that one.")
    _migrate(folder)
    with _opened(folder) as copy, transaction.atomic():
        live.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        copy.cursor().execute("BEGIN")
        copying.replace_rows(live, copy)
        copy.commit()


def restore(path: Path) -> None:
    """Replace everything in one transaction, after the backup has been read whole and checked."""
    with _scratch(settings.DATA_DIR) as folder:
        _unpack(path, folder)
        _migrate(folder)
        database.migrate()
        wanted = _uploads(folder)
        unwanted = _uploads(settings.DATA_DIR) - wanted
        _move_in(folder, wanted)
        with _opened(folder) as copy, transaction.atomic(), _outdating_memories():
            copying.replace_rows(copy, connections["default"])
    for upload in unwanted:
        (settings.DATA_DIR / upload).unlink(missing_ok=True)


def _move_in(folder: Path, uploads: set[Path]) -> None:
    for upload in uploads:
        (settings.DATA_DIR / upload).parent.mkdir(parents=True, exist_ok=True)
        (folder / upload).chmod(settings.FILE_UPLOAD_PERMISSIONS)
        shutil.move(folder / upload, settings.DATA_DIR / upload)


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            uploads = [name for name in archive.namelist() if name.startswith(f"{UPLOADS}/")]
            archive.extractall(folder, [DATABASE, *uploads])
        with _opened(folder) as copy:
            cursor = copy.cursor()
            cursor.execute("SELECT app, name FROM django_migrations")
            applied = set(cursor.fetchall())
    except zipfile.BadZipFile, zlib.error, EOFError, KeyError, DatabaseError:
        raise CommandError(f"{path} is damaged, or is not a Tidy Chat backup.") from None
    if ("transcript", "0001_initial") not in applied:
        raise CommandError(f"{path} is not a Tidy Chat backup.")
    if applied - MigrationLoader(None).disk_migrations.keys():
        raise CommandError(f"{path} comes from a later release of Tidy Chat. Upgrade first.")


@contextmanager
def _outdating_memories() -> Iterator[None]:
    """Running processes then reload their recall indexes, and drop tidies begun on the old rows."""
    highest = Memory.objects.aggregate(
        revision=Max("revision", default=0), index_version=Max("index_version", default=0)
    )
    yield
    Memory.objects.update(**{name: F(name) + most + 1 for name, most in highest.items()})


def _migrate(folder: Path) -> None:
    """In a process of its own, where it is the default database that migrations expect."""
    here = {
        "TIDYCHAT_DATA_DIR": str(folder),
        "DATABASE_URL": "",
        "REDIS_URL": "",
        "DJANGO_SETTINGS_MODULE": "chatapp.settings",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-P", "-m", "django", "migrate", "--verbosity=0", "--skip-checks"]
    if subprocess.run(command, env=os.environ | here).returncode:
        raise CommandError("The backup's database could not be brought up to date.")


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=parent, prefix=".backup-") as folder:
        yield Path(folder)


def _opened(folder: Path) -> closing[BaseDatabaseWrapper]:
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / DATABASE}
    return closing(ConnectionHandler({"default": config})["default"])


def _uploads(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in (folder / UPLOADS).rglob("*") if path.is_file()}
