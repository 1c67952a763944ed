import sys
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress

from chatapp.transfer.importing import Importer


class Command(BaseCommand):
    help = (
        "Import an export of ChatGPT, Claude, Open WebUI or Tidy Chat, or a replay file. "
        "Prints the address of each new chat. Fails if the file gave no chat at all."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="JSON, JSON Lines or ZIP")
        parser.add_argument("--user", required=True, metavar="NAME", help="who gets the chats")

    def handle(self, *args: Any, file: Path, user: str, **options: Any) -> None:
        if not (owner := User.objects.filter(username=user).first()):
            raise CommandError(f"There is no user called {user}.")
        if not file.is_file():
            raise CommandError(f"There is no file at {file}.")
        # On a terminal the addresses themselves show the progress.
        unseen = sys.stdout.isatty() or not sys.stderr.isatty()
        with Progress(console=Console(stderr=True), disable=unseen, transient=True) as bar:
            task = bar.add_task("Importing", total=1)
            importer = Importer(
                owner,
                on_progress=lambda report: bar.update(task, completed=report.fraction),
                on_new=lambda chat: self.stdout.write(chat.get_absolute_url()),
            )
            try:
                report = importer.run(file)
            except OSError as error:
                raise CommandError(error) from None
        for problem in report.problems:
            # A title must not drive the terminal.
            self.stderr.write("".join(filter(str.isprintable, problem.replace("\xa0", " "))))
        if not report.read:
            raise CommandError(report.summary)
        self.stderr.write(report.summary, style_func=str)
