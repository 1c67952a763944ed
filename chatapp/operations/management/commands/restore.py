import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from chatapp.operations import backups, database

_WARNING = "Restoring replaces every account, chat and upload with those in the backup."


class Command(BaseCommand):
    help = "Replace all data with a backup's. The server may be running; everyone is signed out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--noinput", "--no-input", action="store_true", help="do not ask before replacing data"
        )

    def handle(self, *, path: Path, noinput: bool, **options: Any) -> None:
        if not path.is_file():
            raise CommandError(f"There is no file at {path}.")
        if database.is_in_use() and not noinput:
            _confirm()
        try:
            backups.restore(path)
        except OSError as error:
            raise CommandError(f"{path} could not be restored: {error.strerror}.") from None
        self.stdout.write(f"Restored {path}. Everyone has to sign in again.")


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise CommandError(f"{_WARNING} Add --noinput to go ahead.")
    if input(f"{_WARNING} Type yes to go ahead: ").strip() != "yes":
        raise CommandError("Nothing was changed.")
