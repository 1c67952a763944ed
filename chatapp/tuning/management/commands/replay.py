"""Measure what the engine keeps of the chats in a file, and what sending them costs."""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from pydantic import ValidationError
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from chatapp.accounts.refusal import Refused
from chatapp.llm import catalog, embedding
from chatapp.llm.models import Purpose
from chatapp.llm.summariser import ModelSummariser
from chatapp.llm.wire import to_wire
from chatapp.memory.models import Policy as StoredPolicy
from chatapp.memory.presets import PRESETS
from chatapp.tuning.lab import contenders, policy_file, versions
from compaction import chatfile
from compaction.inputs import Setup
from compaction.policy import Policy
from compaction.replay import Engine, Result, Step, replay, steps

_COLUMNS: dict[str, Callable[[Result], str]] = {
    "Turns": lambda result: f"{result.turns:,}",
    "Tidies": lambda result: f"{result.tidies:,}",
    "Probes": lambda result: f"{len(result.probes):,}",
    "Kept": lambda result: _percent(result.kept),
    "Misled": lambda result: _percent(result.misled),
    "Facts": lambda result: f"{result.facts:,}",
    "Filler\npinned": lambda result: _percent(result.pinned),
    "Largest\nrequest": lambda result: f"{result.largest:,}",
}
_TITLE_WIDTH = 24
# Wide enough that no figure is cut short when the output is a pipe.
_PIPE_WIDTH = 120


class Command(BaseCommand):
    help = "Feed each chat in FILE to the engine as if live, then see what its probes are sent."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="JSON Lines, one chat a line.")
        parser.add_argument(
            "--policy",
            metavar="NAME_OR_FILE",
            help="An exported policy, or the name of a stored one or of a preset.",
        )
        parser.add_argument(
            "--fail-under",
            type=float,
            metavar="N",
            help="Exit with 1 if less than N percent of the probes are kept.",
        )
        parser.add_argument("--budget", type=int, metavar="N", help="Cap a request at N tokens.")
        parser.add_argument(
            "--no-model",
            action="store_true",
            help="Tidy with the model-free compactor and count plain cl100k_base tokens.",
        )
        parser.add_argument(
            "--requests",
            type=Path,
            metavar="OUT",
            help="Write each request as the Messages API would get it, one a line.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        source, out, least = options["file"], options["requests"], options["fail_under"]
        if least is not None and not 0 <= least <= 100:
            raise CommandError("--fail-under takes a percentage, from 0 to 100.")
        try:
            # Read whole first: a bad line is reported before any work, and FILE may be a pipe.
            chats = _read(source)
            if out and out.exists() and out.samefile(source):
                raise CommandError("--requests would overwrite FILE. Name another file.")
            if least is not None and not any(chat.probes for chat in chats):
                raise CommandError(f"--fail-under needs probes, and {source} has none.")
            setup = self._setup(_policy(options["policy"], options["budget"]), options["no_model"])
            with out.open("w", encoding="utf-8") if out else nullcontext() as requests:
                results = list(self._replay(chats, setup, requests))
        except OSError as error:
            raise CommandError(f"{error.filename or out}: {error.strerror}.") from error
        self._report(chats, results)
        kept = sum(results, Result()).kept or 0
        if least is not None and kept < least / 100:
            raise CommandError(f"{kept:.2%} of the probes were kept, which is under {least:g}%.")

    def _setup(self, policy: Policy, no_model: bool) -> Setup:
        if not no_model and catalog.is_trial():
            raise CommandError(
                "The trial model cannot summarise. Set ANTHROPIC_API_KEY or pass --no-model."
            )
        embedder = embedding.embedder()
        if not embedder:
            self.stderr.write(f"Recall goes by words alone. {embedding.problem()}")
        setup = replace(contenders.setup_for(policy, use_model=not no_model), embedder=embedder)
        if no_model:
            return setup
        self.check_migrations()
        return replace(setup, summariser=ModelSummariser(policy.tidy_model, purpose=Purpose.REPLAY))

    def _replay(
        self, chats: list[chatfile.Chat], setup: Setup, requests: IO[str] | None
    ) -> Iterator[Result]:
        with Progress(console=Console(file=cast(IO[str], self.stderr._out)), transient=True) as bar:
            task = bar.add_task("Replaying", total=sum(map(steps, chats)))

            def on_step(title: str, step: Step) -> None:
                bar.advance(task)
                if requests and step.request:
                    wire = to_wire(step.request, setup.model.name)
                    line = {"chat": title, step.kind: step.number, "request": wire}
                    requests.write(json.dumps(line) + "\n")

            for chat in chats:
                yield replay(chat, Engine(setup), partial(on_step, chat.title))

    def _report(self, chats: list[chatfile.Chat], results: list[Result]) -> None:
        total = sum(results, Result())
        table = Table(box=box.SIMPLE, show_footer=True, show_edge=False, collapse_padding=True)
        table.add_column("Chat", "All", max_width=_TITLE_WIDTH, overflow="ellipsis")
        for heading, cell in _COLUMNS.items():
            table.add_column(heading, cell(total), justify="right", no_wrap=True)
        for chat, result in zip(chats, results, strict=True):
            title = Text("".join(filter(str.isprintable, chat.title)), no_wrap=True)
            table.add_row(title, *(cell(result) for cell in _COLUMNS.values()))
        console = Console(width=None if self.stdout.isatty() else _PIPE_WIDTH)
        with console.capture() as captured:
            console.print(table)
        self.stdout.write(captured.get())
        self.stdout.write(
            f"Input at the default models' list prices: ${total.cost():.2f} with the chats' pauses,"
            f" ${total.cost(warm=True):.2f} with the cache always warm."
        )
        if total.refused:
            self.stdout.write(f"Messages that could not be sent: {total.refused}.")


def _read(source: Path) -> list[chatfile.Chat]:
    with source.open("rb") as lines:
        try:
            chats = list(chatfile.read(lines))
        except chatfile.BadChatFile as error:
            raise CommandError(f"{source}: {error}") from error
    if not chats:
        raise CommandError(f"{source} has no chats.")
    return chats


def _policy(name: str | None, budget: int | None) -> Policy:
    policy = _named(name) if name else Policy()
    if budget is None:
        return policy
    try:
        # A cap that was asked for holds for documents too.
        return Policy.model_validate(dict(policy) | {"budget": budget, "document_tokens": 0})
    except ValidationError as error:
        raise CommandError(f"--budget: {error.errors()[0]['msg']}.") from error


def _named(name: str) -> Policy:
    if Path(name).is_file():
        with Path(name).open("rb") as file:
            try:
                return policy_file.load(file).settings
            except Refused as refusal:
                raise CommandError(f"{name}: {refusal}") from None
    known = {preset: value for preset, (_, value) in PRESETS.items()}
    if StoredPolicy._meta.db_table in connection.introspection.table_names():
        known |= {stored.name: stored.value for stored in versions.latest()}
    if name not in known:
        raise CommandError(f"{name} is no file and no policy. There are: {', '.join(known)}.")
    return known[name]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
