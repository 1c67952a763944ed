"""Import and replay, and what they and indexing do to somebody's live replies."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.speed import text
from benchmarks.speed.browser import Tab
from benchmarks.speed.report import Figure
from benchmarks.speed.scenes import Scene
from compaction.chatfile import Chat

_MESSAGES = 20
_NEW_REPLAY = "/admin/tuning/replay/add/"


def upload(chats: int, scene: Scene) -> Iterator[Figure]:
    export = _chatgpt_export(chats, "timed")
    file = {"name": "conversations.json", "mimeType": "application/json", "buffer": export}
    scene.product.settle()
    with scene.tab() as tab:
        tab.open("/transfer/", "load")
        tab.page.locator("#import [type=file]").set_input_files(file)
        took = tab.click(tab.button("Import"), f"{chats} chats imported.")
    note = f"{len(export) / 1e6:.0f} MB from ChatGPT, {_MESSAGES} messages a chat."
    yield Figure(f"Import {chats:,} chats", [took], note=note)


def replay(size: int, scene: Scene) -> Iterator[Figure]:
    scene.product.settle()
    began = time.perf_counter()
    page = _start_replay(scene, size)
    scene.product.until(lambda: not _replaying(scene), every=0.1)
    took = (time.perf_counter() - began) * 1000
    if ("done",) not in scene.product.site.rows("SELECT status FROM tuning_replay ORDER BY id")[
        -1:
    ]:
        raise RuntimeError("The replay failed.")
    with scene.tab() as tab:
        results = [tab.open(page, "load") for _ in scene.repeats(3)]
    note = "In the admin: one policy and the baselines, with no model."
    yield Figure(f"Replay a chat of {size:,} messages", [took], note=note)
    yield Figure(f"Open the results of replaying {size:,} messages", results)


def meanwhile(scene: Scene) -> Iterator[Figure]:
    """Each is compared with quiet turns just before and after it, as a machine's speed drifts."""
    scene.warm_up()
    with scene.tab() as tab:
        tab.open(scene.known["idle"])
        after = _turns(scene, tab, lambda: True)
        for work, running in _WORK.items():
            with running(scene) as is_running:
                samples = _turns(scene, tab, is_running)
            scene.product.settle()
            before, after = after, _turns(scene, tab, lambda: True)
            quiet = statistics.median(before + after)
            note = f"{statistics.median(samples) / quiet:.2f} times the {quiet:.0f} ms without it"
            yield Figure(f"Enter to first token during {work}", samples, note=note)


@contextmanager
def _indexing(scene: Scene) -> Iterator[Callable[[], object]]:
    product = scene.product
    [path] = product.import_chats({scene.known["secret"]: [text.chat(10_000, seed=2)]})
    with scene.tab() as other:
        other.open(path, rest=False)
        product.until(product.lanes)
    yield product.lanes
    scene.discard(path)


@contextmanager
def _long_replay(scene: Scene) -> Iterator[Callable[[], object]]:
    page = _start_replay(scene, 5_000)
    yield lambda: _replaying(scene)
    scene.post(page.replace("/change/", "/cancel/"))


@contextmanager
def _importing(scene: Scene) -> Iterator[Callable[[], object]]:
    export, kind = _chatgpt_export(2_000, "meanwhile"), "application/octet-stream"
    scene.post("/transfer/?name=c.json", content=export, headers={"Content-Type": kind})
    unfinished = "SELECT id FROM transfer_import WHERE status <> 'ended'"
    yield lambda: scene.product.site.rows(unfinished)
    for (left,) in scene.product.site.rows(unfinished):
        scene.post(f"/transfer/imports/{left}/dismiss/")


_WORK = {
    "the indexing of 10,000 messages": _indexing,
    "a replay": _long_replay,
    "an import": _importing,
}


def _turns(scene: Scene, tab: Tab, is_running: Callable[[], object]) -> list[float]:
    """Only turns that ended while the work was still running count."""
    samples, questions = [], text.look_backs("meanwhile")
    for _ in scene.repeats(15):
        tab.page.wait_for_timeout(500)
        first, _last = tab.say(next(questions))
        if not is_running():
            break
        samples.append(first)
    return samples


def _start_replay(scene: Scene, size: int) -> str:
    """Returns the address of its page."""
    [(policy,)] = scene.product.site.rows(
        "SELECT max(id) FROM memory_policy WHERE name = 'balanced'"
    )
    file = ("chat.jsonl", text.replay_file([text.chat(size, seed=3)]))
    response = scene.post(_NEW_REPLAY, data={"policies": policy}, files={"file": file})
    return str(response.headers["Location"])


def _replaying(scene: Scene) -> bool:
    active = "SELECT id FROM tuning_replay WHERE status IN ('waiting', 'running')"
    return bool(scene.product.site.rows(active))


def _chatgpt_export(chats: int, name: str) -> bytes:
    made = (_conversation(text.chat(_MESSAGES, at), f"{name}-{chats}-{at}") for at in range(chats))
    return json.dumps(list(made)).encode()


def _conversation(chat: Chat, name: str) -> dict[str, Any]:
    nodes: dict[str, Any] = {f"{name}-0": {"parent": None, "message": None}}
    for at, said in enumerate(chat.messages, 1):
        message = {
            "author": {"role": said.role},
            "content": {"content_type": "text", "parts": [said.content]},
            "create_time": said.created_at and said.created_at.timestamp(),
        }
        nodes[f"{name}-{at}"] = {"parent": f"{name}-{at - 1}", "message": message}
    last = next(reversed(nodes))
    return {"conversation_id": name, "title": chat.title, "mapping": nodes, "current_node": last}
