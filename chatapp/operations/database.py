"""Opening the database, and bringing it up to date one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

_LOCK = int.from_bytes(b"tidychat")


def whereabouts() -> str:
    return "at DATABASE_URL" if settings.DATABASE_URL else f"in {settings.DATA_DIR}"


def connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise CommandError(f"The database {whereabouts()} cannot be opened: {error}") from None


def migrate() -> None:
    connect()
    with _alone():
        if is_behind():
            call_command("migrate", verbosity=0, skip_checks=True)


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def is_in_use() -> bool:
    connect()
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])
