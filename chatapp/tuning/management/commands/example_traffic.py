from argparse import ArgumentParser
from typing import IO, Any, cast

from django.core.management import BaseCommand, CommandError, call_command
from rich.console import Console
from rich.progress import track

from chatapp.tuning.example import traffic
from compaction.context import TooLarge


class Command(BaseCommand):
    help = "Run scripted chats through the engine, to try the admin on. No model is called."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--chats", type=int, default=12, metavar="N", help="12 by default.")
        parser.add_argument(
            "--turns", type=int, default=120, metavar="N", help="Of the longest; 120 by default."
        )
        parser.add_argument("--remove", action="store_true", help="Only remove example traffic.")

    def handle(self, *, chats: int, turns: int, remove: bool, **options: Any) -> None:
        if chats < 1 or turns < 1:
            raise CommandError("--chats and --turns must each be at least 1.")
        call_command("migrate", verbosity=0, skip_checks=True)
        if remove:
            traffic.remove()
            self.stdout.write("Example traffic has been removed.")
            return
        console = Console(file=cast(IO[str], self.stderr._out))
        try:
            made = list(
                track(
                    traffic.make(chats, turns), "Chatting", chats, console=console, transient=True
                )
            )
        except TooLarge as error:
            raise CommandError("A policy leaves no room for the example's messages.") from error
        self.stdout.write(
            f"Made {len(made)} example chats. See them at /admin/?traffic=example, and remove "
            "them with --remove."
        )
