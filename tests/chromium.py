"""A real browser on the live server. Any script error or broken content policy fails the test."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.live import settle
from tests.needs import need

WIDE = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def _chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    need(path, "Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def browse(_chromium, live):
    """`browse(person, path)` opens a page in a browser of that person's own; None is no one."""
    contexts, errors = [], []

    def open_page(person, path="/", **options):
        context = _chromium.new_context(**{"base_url": live, "viewport": WIDE, **options})
        contexts.append(context)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        context.on(
            "console", lambda line: "Content Security" in line.text and errors.append(line.text)
        )
        if person:
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies(
                [{"name": name, "value": person.client.cookies[name].value, "url": live}]
            )
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


def opened(person, browse, texts=(), **options):
    """The page of a stored chat of these messages."""
    person.has_said(list(texts))
    return browse(person, f"/c/{person.chat_id}/", **options)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def send(page, text):
    box(page).fill(text)
    box(page).press("Enter")


def say(page, *texts):
    """One finished turn for each text."""
    page.wait_for_load_state()  # Straight after a link, the box is there before its script.
    for text in texts:
        finished = page.locator(".message.assistant:not([aria-busy])")
        before = finished.count()
        send(page, text)
        expect(finished).to_have_count(before + 1)
        settle()


def look(page, name):
    """Fail on what axe finds serious. With SCREENSHOTS set to a folder, save a picture there."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")
    found = Axe().run(page).response["violations"]
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert not [(v["id"], [node["html"] for node in v["nodes"][:3]]) for v in serious]
