"""The data that measurements run on. Each kind is prepared once, kept, and copied for a run."""

import hashlib
import inspect
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2
from playwright.sync_api import Browser

from benchmarks.speed import text
from benchmarks.speed.browser import Tab
from benchmarks.speed.model import Manner
from benchmarks.speed.product import Product

#: Fills an empty installation, and returns the secrets and paths that measurements will need.
Preparation = Callable[["Scene"], dict[str, Any]]


@dataclass
class Scene:
    """A running product, and what is known of its data."""

    product: Product
    browser: Browser
    quick: bool
    known: dict[str, Any] = field(default_factory=dict)

    def warm_up(self) -> None:
        """A server's very first turn loads code. Nobody's second turn pays for that."""
        with self.tab() as tab:
            tab.open(self.known["warm"], f"css={self.product.box}")
            tab.say("Are you there?", Manner(summary_delay=0))
        self.product.settle()

    def repeats(self, usual: int) -> range:
        return range(max(usual // 3, 1) if self.quick else usual)

    @contextmanager
    def tab(self, secret: str = "") -> Iterator[Tab]:
        tab = Tab(self.browser, self.product, secret or self.known["secret"])
        try:
            yield tab
        finally:
            tab.close()

    def post(self, path: str, **body: Any) -> httpx2.Response:
        with self.product.client(self.known["secret"]) as client:
            response = client.post(path, **body)
        if response.is_error:
            response.raise_for_status()
        return response

    def discard(self, chat_address: str) -> None:
        """Delete a chat, so that the next measurement need not wait for it to be indexed."""
        self.post(f"{chat_address}delete/")

    def grow(self, secret: str, path: str) -> None:
        """Leave an imported chat as one that grew: indexed, and tidied until no tidy is due."""
        questions, model, before = text.look_backs(path), self.product.model, -1
        with self.tab(secret) as tab:
            tab.open(path, rest=False)
            while before != (before := model.summaries()):
                # The newest turn keeps the word by which the chat is seen to have opened.
                tab.say(f"{next(questions)} {text.LAST_WORD}.", Manner(summary_delay=0))
                self.product.settle()


@contextmanager
def staged(
    prepare: Preparation,
    install: Callable[[Path], Product],
    browser: Browser,
    cache: Path,
    *,
    quick: bool,
) -> Iterator[Scene]:
    with tempfile.TemporaryDirectory(prefix="tidychat-bench-") as scratch:
        folder = Path(scratch, "installation")
        scene = Scene(install(folder), browser, quick)
        kept = cache / _name(prepare, scene.product)
        if _is_fresh(kept):
            shutil.copytree(kept, folder)
        else:
            folder.mkdir()
            with scene.product.running():
                (folder / "known.json").write_text(json.dumps(prepare(scene)))
                scene.product.save()
            _keep(folder, kept)
        scene.known = json.loads((folder / "known.json").read_text())
        with scene.product.running():
            scene.product.settle()
            yield scene


def _name(prepare: Preparation, product: Product) -> str:
    sample = "".join(said.content for said in text.chat(200).messages)
    recipe = product.version() + inspect.getsource(prepare) + sample
    parts = [product.log.stem, prepare.__name__, "postgres" if product.scaled else "sqlite"]
    return "-".join([*parts, hashlib.sha256(recipe.encode()).hexdigest()[:8]])


def _is_fresh(kept: Path) -> bool:
    """The sessions in it last two weeks."""
    return kept.exists() and time.time() - kept.stat().st_mtime < 7 * 24 * 3600


def _keep(folder: Path, kept: Path) -> None:
    """In place of older versions, and whole or not at all."""
    for stale in kept.parent.glob(f"{kept.name.rpartition('-')[0]}-*"):
        shutil.rmtree(stale)
    shutil.copytree(folder, kept.with_suffix(".part")).rename(kept)
