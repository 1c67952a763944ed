"""The measurements that are taken of both products, and the targets for ours."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from playwright.sync_api import Request

from benchmarks.speed import load, text
from benchmarks.speed.browser import unique
from benchmarks.speed.measurement import Measurement
from benchmarks.speed.model import Manner
from benchmarks.speed.report import Figure, Target
from benchmarks.speed.scenes import Scene

_FIRST_TOKEN = {10: Target(4, 242), 1_000: Target(5, 427), 10_000: Target(50, 4_513)}
_OPEN = {1_000: Target(4, 1_096), 10_000: Target(15, 4_403)}
_CROWD = {
    50: Target(8, 3_940, "published, on PostgreSQL"),
    200: Target(10, 23_168, "published, on PostgreSQL"),
}
_FRAME_MS = 17


def short_chats(scene: Scene) -> dict[str, Any]:
    [secret] = scene.product.add_people(1)
    paths = scene.product.import_chats({secret: [text.chat(10, seed) for seed in range(4)]})
    return {"secret": secret, **dict(zip(["10", "warm", "tidy", "idle"], paths, strict=True))}


def long_chats(scene: Scene) -> dict[str, Any]:
    [secret] = scene.product.add_people(1)
    known = {"secret": secret}
    for name, size in [("warm", 10), ("1000", 1_000), ("10000", 10_000)]:
        [known[name]] = scene.product.import_chats({secret: [text.chat(size)]})
        scene.grow(secret, known[name])
    return known


def crowd(scene: Scene) -> dict[str, Any]:
    secrets = scene.product.add_people(max(_CROWD))
    chats = {secret: [text.chat(10, seed)] for seed, secret in enumerate(secrets)}
    paths = scene.product.import_chats(chats)
    scene.product.settle()
    return {"chats": list(zip(secrets, paths, strict=True))}


def first_token(size: int, scene: Scene) -> Iterator[Figure]:
    scene.warm_up()
    samples, questions, product = [], text.look_backs(size), scene.product
    with scene.tab() as tab:
        tab.open(scene.known[str(size)])
        for _ in scene.repeats(9):
            product.rest()
            samples.append(tab.say(next(questions))[0])
    yield Figure(f"Enter to first token, {size:,} messages", samples, target=_FIRST_TOKEN.get(size))


def after_import(size: int, scene: Scene) -> Iterator[Figure]:
    """The chat is opened the moment that it is there, and nothing is waited for."""
    scene.warm_up()
    with scene.tab() as tab:
        tab.open("/", f"css={scene.product.box}")
        [path] = scene.product.import_chats({scene.known["secret"]: [text.chat(size, 1)]})
        tab.open(path, rest=False)
        first, _ = tab.say(next(text.look_backs(size)))
    yield Figure(f"The first turn after importing {size:,} messages", [first])


def tidy_turn(scene: Scene) -> Iterator[Figure]:
    """Long replies fill the chat. A turn has triggered a tidy if a summary is then asked for."""
    scene.warm_up()
    product, questions = scene.product, text.look_backs("tidy")
    turns: dict[str, list[float]] = {"usual": [], "trigger": [], "next": []}
    kind, wanted = "usual", len(scene.repeats(15))
    with product.tidying_early(scene.known["secret"]), scene.tab() as tab:
        tab.open(scene.known["tidy"])
        for _ in range(40 * wanted):
            before = product.model.summaries()
            first, _ = tab.say(next(questions), Manner(reply_tokens=1000))
            product.rest()
            kind = "next" if kind == "trigger" else "usual"
            kind = "trigger" if kind == "usual" and product.model.summaries() > before else kind
            turns[kind].append(first)
            if len(turns["next"]) == wanted:
                break
            if kind == "next":
                product.settle()
    limit = statistics.median(turns["usual"]) + _FRAME_MS
    note = "The limit is the usual turn and one frame."
    yield Figure("A usual turn, after replies of 1,000 words", turns["usual"])
    published = Target(None, 5_249)
    yield Figure("A turn that triggers a tidy", turns["trigger"], "ms", published, limit, note=note)
    yield Figure("The turn straight after that", turns["next"], limit=limit)


def open_chat(size: int, scene: Scene) -> Iterator[Figure]:
    path = scene.known[str(size)]
    with scene.tab() as tab:
        tab.open(scene.known["warm"], f"css={scene.product.box}")
        samples = [tab.open(path) for _ in scene.repeats(7)]
    yield Figure(f"Open a chat of {size:,} messages", samples, target=_OPEN.get(size))


def at_once(size: int, scene: Scene) -> Iterator[Figure]:
    product, chats = scene.product, scene.known["chats"]
    load.at_once(product, chats[-2:], unique(Manner()))
    tried: list[load.Waits | None] = []
    for _ in scene.repeats(3):
        manner = unique(Manner(reply_tokens=200, tokens_per_second=50))
        tried += load.at_once(product, chats[:size], manner)
    waits, failures = [each for each in tried if each], tried.count(None)
    database = "PostgreSQL" if product.scaled else "SQLite"
    crowd = f"{size} chats at once, {database}"
    first, last = [each.first for each in waits], [each.last for each in waits]
    yield Figure(f"First token, {crowd}", first, target=_CROWD[size], failures=failures)
    yield Figure(f"Last token, {crowd}", last, failures=failures)


def start(scene: Scene) -> Iterator[Figure]:
    samples = []
    for _ in scene.repeats(3):
        scene.product.stop()
        began = time.perf_counter()
        scene.product.start(scene.known["secret"])
        samples.append((time.perf_counter() - began) * 1000)
    scene.product.settle()
    yield Figure("Start to first page", samples, target=Target(3, 13_800))


def memory(scene: Scene) -> Iterator[Figure]:
    """After a turn, so that the model's client and the embedder are loaded."""
    scene.warm_up()
    resident = scene.product.resident_bytes() / 2**20
    yield Figure("Resident memory, idle", [resident], "MiB", Target(2, 782))


def javascript(scene: Scene) -> Iterator[Figure]:
    requests: list[Request] = []
    with scene.tab() as tab:
        tab.page.on("requestfinished", lambda request: requests.append(request))
        tab.open(scene.known["idle"])
        # Not "networkidle", which a page that keeps a request open never reaches.
        tab.page.wait_for_timeout(3000)
        scripts = [request.sizes() for request in requests if request.resource_type == "script"]
    sent = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in scripts)
    yield Figure("JavaScript on first load", [sent / 1000], "kB", Target(20, 2_110))


MEASUREMENTS = [
    Measurement("memory", short_chats, memory),
    Measurement("javascript", short_chats, javascript),
    Measurement("first-token-10", short_chats, partial(first_token, 10)),
    Measurement("tidy-turn", short_chats, tidy_turn),
    Measurement("start", short_chats, start),
    *(Measurement(f"open-{size}", long_chats, partial(open_chat, size)) for size in _OPEN),
    *(Measurement(f"first-token-{n}", long_chats, partial(first_token, n)) for n in _OPEN),
    *(Measurement(f"after-import-{n}", long_chats, partial(after_import, n)) for n in _OPEN),
    *(
        Measurement(f"load-{size}-{database}", crowd, partial(at_once, size), database != "sqlite")
        for database in ("sqlite", "postgres")
        for size in _CROWD
    ),
]
