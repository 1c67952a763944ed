"""An installation with many chats: the list, the whole export and the admin."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.speed import text
from benchmarks.speed.browser import Tab
from benchmarks.speed.report import Figure
from benchmarks.speed.scenes import Scene
from benchmarks.speed.wide.long_chat import download


def hundreds_of_chats(scene: Scene) -> dict[str, Any]:
    return _fill(scene, 500)


def thousands_of_chats(scene: Scene) -> dict[str, Any]:
    return _fill(scene, 5_000)


SIZES = {500: hundreds_of_chats, 5_000: thousands_of_chats}


def _fill(scene: Scene, size: int) -> dict[str, Any]:
    """Imported chats have no turns for the admin to show, so some example traffic is added."""
    [secret] = scene.product.add_people(1)
    scene.product.import_chats({secret: [text.chat(10, seed) for seed in range(size)]})
    scene.product.site.manage("example_traffic", "--chats", size // 250)
    scene.product.settle()
    return {"secret": secret}


def chat_list(size: int, scene: Scene) -> Iterator[Figure]:
    with scene.tab() as tab:
        tab.open("/", "load")
        opened = [tab.open("/", "css=#message") for _ in scene.repeats(5)]
        more, rows = [], tab.page.locator("#chats li")
        for _ in scene.repeats(9):
            goal = f"css=#chats li:nth-child({rows.count() + 1})"
            scroll = partial(rows.last.evaluate, "row => (stopwatch.begin(), row.scrollIntoView())")
            more += tab.time(scroll, goal)
    yield Figure(f"Open a new chat beside {size:,} others", opened)
    yield Figure(f"Scroll further down a list of {size:,} chats", more)


def export_everything(size: int, scene: Scene) -> Iterator[Figure]:
    yield download(scene, "/transfer/export.zip", f"{size:,} chats")


def admin(size: int, scene: Scene) -> Iterator[Figure]:
    with scene.tab() as tab:
        for name, path in _admin_pages(tab):
            samples = [tab.open(path, "load") for _ in scene.repeats(3)]
            yield Figure(f"Admin, {size:,} chats: {name}", samples)


def _admin_pages(tab: Tab) -> Iterator[tuple[str, str]]:
    """The dashboard, each list in the sidebar, and the first row of each."""
    dashboard = "/admin/?traffic=example"
    tab.page.goto(dashboard)
    lists = tab.page.locator("#nav-sidebar-apps a[href]").evaluate_all(
        "links => links.map(link => link.pathname)"
    )
    if not lists:
        raise LookupError("The admin's sidebar was not found.")
    yield "dashboard", dashboard
    for path in dict.fromkeys(path for path in lists if path != "/admin/"):
        name = path.split("/")[-2]
        yield f"{name} list", path
        if (row := tab.page.locator("#result_list tbody a[href*='/change/']")).count():
            yield f"one {name}", row.first.get_attribute("href") or ""
    [(longest,)] = tab.product.site.rows(
        "SELECT chat_id FROM memory_manifest GROUP BY chat_id ORDER BY count(*) DESC LIMIT 1"
    )
    yield "the chat with most turns", f"/admin/transcript/chat/{longest}/change/"
    yield "new replay", "/admin/tuning/replay/add/"
