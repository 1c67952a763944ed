"""One person's Chromium, with a stopwatch that runs inside the page."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Browser, Locator, sync_playwright

from benchmarks.speed import text
from benchmarks.speed.model import Manner
from benchmarks.speed.product import Product

_PATIENCE_MS = 180_000
_turns = itertools.count()


@contextmanager
def chromium() -> Iterator[Browser]:
    """It can look up no host, so no page reaches beyond this machine."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[offline])


def unique(manner: Manner) -> Manner:
    """With a first and a last word that no earlier reply has had."""
    number = next(_turns)
    return replace(manner, first_word=f"Gladly{number}x", last_word=f"Finished{number}x")


class Tab:
    """Times are in milliseconds."""

    def __init__(self, browser: Browser, product: Product, secret: str) -> None:
        self.product = product
        context = browser.new_context(base_url=product.url, viewport={"width": 1360, "height": 860})
        context.set_default_timeout(_PATIENCE_MS)
        context.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        product.sign_in(context, secret)
        self.page = context.new_page()

    def close(self) -> None:
        self.page.context.close()

    def time(self, action: Callable[[], object], *goals: str) -> list[float]:
        """From the action's key, click or navigation until each goal is painted."""
        self.page.evaluate("goals => stopwatch.set(goals)", goals)
        action()
        reading = self.page.wait_for_function("() => stopwatch.read()", polling=100)
        return list(reading.json_value())

    def open(self, path: str, goal: str = text.LAST_WORD, *, rest: bool = True) -> float:
        self.page.goto(self.product.blank)
        if rest:
            self.product.rest()
        return self.time(lambda: self.page.goto(path, wait_until="commit"), goal)[0]

    def click(self, target: Locator, goal: str) -> float:
        self.product.rest()
        return self.time(target.click, goal)[0]

    def button(self, name: str) -> Locator:
        """The last on the page, so that of an open dialog or of the newest message."""
        return self.page.get_by_role("button", name=name, exact=True).last

    def say(self, question: str, manner: Manner | None = None) -> tuple[float, float]:
        self.page.locator(self.product.box).fill(question)
        return self.enter(manner)

    def enter(self, manner: Manner | None = None) -> tuple[float, float]:
        """From Enter to the reply's first word, and to its last."""
        manner = unique(manner or Manner())
        self.product.model.behave(manner)
        # Typing has been drawn, and the last reply put away, before a person presses Enter.
        self.page.evaluate("new Promise(done => requestIdleCallback(done, {timeout: 5000}))")
        self.page.wait_for_timeout(150)
        first, last = self.time(
            lambda: self.page.keyboard.press("Enter"), manner.first_word, manner.last_word
        )
        return first, last
