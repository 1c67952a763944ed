from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from chatapp.operations import backups, database


class Command(BaseCommand):
    help = "Write the database and the uploads to one zip file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path", nargs="?", type=Path, default=".", help="a new file, or a folder (default: .)"
        )

    def handle(self, *, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"tidychat-{timezone.localtime():%Y-%m-%d-%H%M%S}.zip"
        if path.exists():
            raise CommandError(f"{path} already exists. Give another name, or a folder.")
        if not database.is_in_use():
            where = database.whereabouts()
            raise CommandError(
                f"There is nothing to back up: the database {where} has no accounts."
            )
        try:
            backups.write(path)
        except OSError as error:
            raise CommandError(f"{path} could not be written: {error.strerror}.") from None
        self.stdout.write(str(path))
