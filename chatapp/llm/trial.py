"""Replies from the trial model, whose process starts when it is first needed."""

import asyncio
import itertools
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Delta, Event, Finished, Loading, Spent
from chatapp.llm.wire import Json
from compaction.messages import Text
from compaction.request import Request, Usage

logger = logging.getLogger(__name__)

#: The longest wait for progress or a word. Reading a prompt on a busy CPU is slow.
STALL_SECONDS = 300.0


async def stream(request: Request) -> AsyncGenerator[Event]:
    order = {"messages": _messages(request), "max_tokens": request.max_output}
    with _process().ask(order) as notes:
        while True:
            try:
                async with asyncio.timeout(STALL_SECONDS):
                    note = await notes.get()
            except TimeoutError:
                raise ModelError(Problem.STALLED) from None
            match note:
                case {"loading": fraction}:
                    yield Loading(fraction)
                case {"text": text}:
                    yield Delta(text)
                case {"error": detail}:
                    too_long = "sequence length" in detail
                    raise ModelError(
                        Problem.TOO_LONG if too_long else Problem.TRIAL_UNAVAILABLE, detail
                    )
                case {"finish": reason, "tokens": [read, written]}:
                    yield Spent(Usage(input=read, output=written), read)
                    yield Finished("max_tokens" if reason == "length" else "end_turn")
                    return


def unload() -> None:
    """Give back the model's memory. The next reply loads it again."""
    with _starting:
        while _processes:
            _processes.popitem()[1].end()


def _messages(request: Request) -> list[dict[str, str]]:
    """Text alone, in the strictly alternating roles that chat templates expect."""
    said = [("system", request.system)] if request.system.strip() else []
    said += [
        (turn.role, block.part.text)
        for turn in request.turns
        for block in turn.blocks
        if isinstance(block.part, Text)
    ]
    return [
        {"role": role, "content": "\n\n".join(text for _, text in run)}
        for role, run in itertools.groupby(said, key=lambda pair: pair[0])
    ]


class _Process:
    """The server's end of `trial_process`. Any thread's event loop may use it."""

    def __init__(self, name: str) -> None:
        self.ended = False
        self._ids = itertools.count()
        self._lock = threading.Lock()
        self._listeners: dict[int, tuple[asyncio.AbstractEventLoop, asyncio.Queue[Json]]] = {}
        #: The last note that was meant for everyone, which a new listener hears first.
        self._state: Json = {"loading": None}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "chatapp.llm.trial_process", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RUST_LOG": "off"},
            start_new_session=True,
        )
        threading.Thread(target=self._listen, name="trial-model", daemon=True).start()

    @contextmanager
    def ask(self, order: Json) -> Iterator[asyncio.Queue[Json]]:
        notes: asyncio.Queue[Json] = asyncio.Queue()
        with self._lock:
            id = next(self._ids)
            self._listeners[id] = asyncio.get_running_loop(), notes
            notes.put_nowait(self._state)
        self._tell(order | {"id": id})
        try:
            yield notes
        finally:
            with self._lock:
                del self._listeners[id]
            self._tell({"id": id})

    def end(self) -> None:
        self._child.kill()

    def _tell(self, order: Json) -> None:
        assert self._child.stdin
        # If the process has gone, its listeners hear so from `_listen`.
        with suppress(OSError, ValueError):
            self._child.stdin.write(json.dumps(order).encode() + b"\n")
            self._child.stdin.flush()

    def _listen(self) -> None:
        assert self._child.stdout
        with suppress(OSError), self._child:
            for line in self._child.stdout:
                if line.endswith(b"\n"):
                    self._pass_on(json.loads(line))
        if not self.ended:
            self._pass_on({"error": f"Its process ended with status {self._child.wait()}."})

    def _pass_on(self, note: Json) -> None:
        with self._lock:
            if "id" not in note:
                self._state = note
                self.ended = "error" in note
                if self.ended and self._listeners:
                    logger.warning("The trial model is not running. %s", note["error"])
            for id, (loop, notes) in self._listeners.items():
                if note.get("id", id) == id and not loop.is_closed():
                    loop.call_soon_threadsafe(notes.put_nowait, note)


_processes: dict[str, _Process] = {}
_starting = threading.Lock()


def _process() -> _Process:
    name = settings.LOCAL_MODEL
    with _starting:
        if name not in _processes or _processes[name].ended:
            _processes[name] = _Process(name)
        return _processes[name]
