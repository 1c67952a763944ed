"""What people do in one long chat."""

import random
import time
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from benchmarks.speed import text
from benchmarks.speed.browser import Tab, unique
from benchmarks.speed.model import Manner
from benchmarks.speed.report import Figure
from benchmarks.speed.scenes import Scene

HUGE = 100_000
_QUERIES = {
    "a common word": "the",
    "a rare word": text.LAST_WORD,
    "three words": "budget backups euros",
    "no match": "zeppelin",
}
_EMBEDDED = 500


def huge_chat(scene: Scene) -> dict[str, Any]:
    """Embedding all of it would take many minutes, so most passages borrow another's vector."""
    product = scene.product
    [secret] = product.add_people(1)
    warm, path = product.import_chats({secret: [text.chat(10), text.chat(HUGE)]})
    with scene.tab(secret) as tab:
        tab.open(path, rest=False)
        embedded = "SELECT count(*) FROM memory_passage WHERE length(vector) > 0"
        product.until(lambda: product.site.rows(embedded)[0][0] >= 2 * _EMBEDDED, every=2)
    product.stop()
    product.site.rows("DELETE FROM jobs_job WHERE lane = 'embed'")
    product.site.rows(f"""
        WITH made AS MATERIALIZED (
            SELECT vector, row_number() OVER () - 1 AS number FROM memory_passage
            WHERE length(vector) > 0 LIMIT {_EMBEDDED}
        )
        UPDATE memory_passage SET vector = made.vector FROM made
        WHERE length(memory_passage.vector) = 0 AND made.number = memory_passage.id % {_EMBEDDED}
    """)
    product.start()
    scene.grow(secret, path)
    return {"secret": secret, "warm": warm, str(HUGE): path}


def search(size: int, scene: Scene) -> Iterator[Figure]:
    """Search covers all of a person's chats, which have `size` messages in all."""
    with scene.tab() as tab:
        for kind, query in _QUERIES.items():
            samples = []
            for _ in scene.repeats(3):
                tab.open("/search/", "load")
                # Set without an input event, which would start the search before Enter.
                box = tab.page.get_by_role("searchbox").last
                box.evaluate("(box, query) => { box.value = query; box.focus() }", query)
                samples += tab.time(lambda: tab.page.keyboard.press("Enter"), "match")
            yield Figure(f"Search {size:,} messages for {kind}", samples)


def jump(size: int, scene: Scene) -> Iterator[Figure]:
    path, chance = scene.known[str(size)], random.Random(size)
    jumps, earlier = [], []
    with scene.tab() as tab:
        tab.open(path)
        for _ in scene.repeats(5):
            message = _message(scene, path, chance.randrange(100, size - 100))
            jumps.append(tab.open(f"{path}?at={message}", "css=.found"))
            shown = tab.page.locator(".message").first.get_attribute("data-depth")
            # A real click would first scroll there, and scrolling loads it.
            earlier += tab.time(
                lambda: tab.page.locator("[data-side=older]").dispatch_event("click"),
                f"css=.message[data-depth='{int(shown or 0) - 1}']",
            )
    yield Figure(f"Open at an old message, of {size:,}", jumps)
    yield Figure(f"Show earlier messages, of {size:,}", earlier)


def export(size: int, scene: Scene) -> Iterator[Figure]:
    for form in ("md", "json"):
        yield download(
            scene, f"{scene.known[str(size)]}export.{form}", f"{size:,} messages, {form}"
        )


def download(scene: Scene, path: str, what: str) -> Figure:
    product = scene.product
    before = peak = product.resident_bytes()
    size, began = 0, time.perf_counter()
    with product.client(scene.known["secret"]) as client, client.stream("GET", path) as response:
        for chunk in response.raise_for_status().iter_bytes(2**20):
            size, peak = size + len(chunk), max(peak, product.resident_bytes())
    took = (time.perf_counter() - began) * 1000
    note = f"{size / 1e6:.1f} MB. The server grew by {(peak - before) / 2**20:.0f} MiB."
    return Figure(f"Export {what}", [took], note=note)


def restart(size: int, scene: Scene) -> Iterator[Figure]:
    dialogs, restarts = [], []
    with scene.tab() as tab:
        for _ in scene.repeats(3):
            tab.open(scene.known[str(size)])
            start = tab.page.locator("#header").get_by_role("button", name="Restart keeping facts")
            dialogs.append(tab.click(start, "Start new chat"))
            facts = tab.page.locator("#dialog [name=fact]").count()
            restarts.append(tab.click(tab.button("Start new chat"), "css=.inherited"))
    yield Figure(f"Open the restart dialog, {size:,} messages", dialogs, note=f"{facts} facts")
    yield Figure(f"Restart keeping facts, {size:,} messages", restarts)


def tidy_now(size: int, scene: Scene) -> Iterator[Figure]:
    scene.warm_up()
    questions = text.look_backs("tidy now")
    with scene.tab() as tab:
        tab.open(scene.known[str(size)])
        for _ in range(3):
            asked = f"{next(questions)} {text.LAST_WORD}."
            tab.say(asked, Manner(reply_tokens=500, summary_delay=0))
        scene.product.settle()
        seen = tab.click(tab.button("What I saw"), "Everything that")
        tab.page.keyboard.press("Escape")
        tidied = tab.click(tab.button("Tidy now"), "I tidied our conversation")
    yield Figure(f"Show what the model saw, {size:,} messages", [seen])
    yield Figure(f"Tidy now, until the marker, {size:,} messages", [tidied], note="No model delay.")


def branch(size: int, scene: Scene) -> Iterator[Figure]:
    """An early question is edited, so each switch is between a short branch and the long one."""
    scene.warm_up()
    path = scene.known[str(size)]
    original = _message(scene, path, 20)
    there, back = [], []
    with scene.tab() as tab:
        tab.open(path)
        again = [_regenerate(tab) for _ in scene.repeats(3)]
        tab.open(f"{path}?at={original}", "css=.found")
        tab.page.locator(f"#m{original}-edit").click()
        tab.page.locator("#dialog textarea").fill("Let us talk about something else.")
        manner = unique(Manner())
        scene.product.model.behave(manner)
        edited = tab.click(tab.page.locator("#dialog .primary"), manner.first_word)
        scene.product.settle()
        for turn in scene.repeats(3):
            if turn:
                back.append(tab.click(tab.button("Next version"), manner.last_word))
            there.append(tab.click(tab.button("Previous version"), f"css=#m{original}"))
    yield Figure(f"Regenerate, to the first token, {size:,} messages", again)
    yield Figure(f"Edit an early message, to the first token, {size:,} messages", [edited])
    yield Figure(f"Switch to a branch of {size:,} messages", there)
    if back:
        yield Figure(f"Switch away from a branch of {size:,} messages", back)


def _regenerate(tab: Tab) -> float:
    manner = unique(Manner())
    tab.product.settle()
    tab.product.model.behave(manner)
    return tab.click(tab.button("Regenerate"), manner.first_word)


def delete(size: int, scene: Scene) -> Iterator[Figure]:
    path = scene.known[str(size)]
    message = _message(scene, path, size // 2)
    scene.product.model.behave(Manner(summary_delay=0))
    with scene.tab() as tab:
        tab.open(f"{path}?at={message}", "css=.found")
        tab.page.locator(f"#m{message}-trash").click()
        one = tab.click(tab.button("Delete for good"), f"css=#m{message}.deleted")
        yield Figure(f"Delete an old message, of {size:,}", [one])
        tab.button("Chat options").click()
        tab.page.locator("#dialog").get_by_role("button", name="Delete", exact=True).click()
        whole = tab.click(tab.button("Delete for good"), "css=#is-new")
        yield Figure(f"Delete a chat of {size:,} messages", [whole])


def _message(scene: Scene, path: str, depth: int) -> int:
    chat_id = UUID(path.split("/")[2]).hex
    first = (
        f"SELECT min(id) FROM transcript_message WHERE chat_id = '{chat_id}' AND depth = {depth}"
    )
    return int(scene.product.site.rows(first)[0][0])
