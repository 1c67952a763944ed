"""What input costs on long chats, and what is kept of them, for the engine and the plain ways.

python -m benchmarks.cost [--chats 4] [--file CHATS.jsonl]
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import django
import numpy as np
from django.core.management import call_command
from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks import long_chats
from compaction import chatfile
from compaction.inputs import Embedder, Setup
from compaction.policy import Policy
from compaction.replay import (
    Engine,
    FullHistory,
    Result,
    SlidingWindow,
    Strategy,
    SummariseNearLimit,
    replay,
)
from tests.loopback import Loopback

BASELINE = "Summarise at 80,000, keep 40%"


class Remembering:
    """Embedding is most of the work, and every strategy embeds the same texts."""

    def __init__(self, embedder: Embedder) -> None:
        self._embed = cache(embedder.embed)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(tuple(texts))


def strategies() -> dict[str, Callable[[], Strategy]]:
    from chatapp.llm.embedding import embedder
    from chatapp.llm.summariser import ModelSummariser

    loaded = embedder()
    free = Setup(embedder=loaded and Remembering(loaded))
    # The loopback server is sent, and counts, the very requests that a real summariser would be.
    paid = replace(free, summariser=ModelSummariser())
    return {
        BASELINE: SummariseNearLimit,
        "Full history": FullHistory,
        "Sliding window, 24,000": lambda: SlidingWindow(24_000),
        "Tidy Chat, loopback summariser": lambda: Engine(paid),
        "Tidy Chat, model-free": lambda: Engine(free),
        "Tidy Chat, model-free, no recall": lambda: Engine(
            replace(free, policy=Policy(recall=False))
        ),
    }


def table(results: dict[str, Result]) -> Table:
    baseline = results[BASELINE]
    columns = ["With pauses", "Times less", "Always warm", "Times less", "Summariser", "Kept"]
    shown = Table("Input for one chat", *columns, "Misled", "Mean request", box=box.MARKDOWN)
    for name, result in results.items():
        cells = []
        for warm in (False, True):
            cost = result.cost(warm=warm)
            cells += [f"${cost / result.chats:.2f}", f"{baseline.cost(warm=warm) / cost:.2f}"]
        cells.append(f"{result.summariser_usage.context // result.chats:,}")
        cells += [f"{share or 0:.0%}" for share in (result.kept, result.misled)]
        shown.add_row(name, *cells, f"{sum(result.sizes) // len(result.sizes):,}")
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=4, help="How many chats to generate.")
    parser.add_argument("--file", type=Path, help="Measure the chats in this file instead.")
    options = parser.parse_args()
    if options.file:
        with options.file.open("rb") as lines:
            chats = list(chatfile.read(lines))
    else:
        chats = [long_chats.chat(seed) for seed in range(options.chats)]
    with Loopback() as server, tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "chatapp.settings",
            "TIDYCHAT_DATA_DIR": folder,
            "DATABASE_URL": "",
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "sk-loopback",
        }
        django.setup()
        call_command("migrate", "llm", verbosity=0)
        results = {
            name: sum((replay(chat, strategy()) for chat in chats), Result())
            for name, strategy in strategies().items()
        }
    Console(width=140).print(table(results))


if __name__ == "__main__":
    main()
