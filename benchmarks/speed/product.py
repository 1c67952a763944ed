"""What the measurements need of a chat app. Tidy Chat and its peer each fill this in."""

import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    ExitStack,
    contextmanager,
    suppress,
)
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil
from playwright.sync_api import BrowserContext

from benchmarks.speed.model import Model
from compaction.chatfile import Chat
from tests.services import Postgres, Process, Redis, running


@dataclass(frozen=True)
class Line:
    """One person's open chat, without a browser."""

    send: Callable[[str], Awaitable[None]]
    #: The next frame on the socket.
    receive: Callable[[], Awaitable[str]]


class Product(ABC):
    """One installation, with its data in `folder`. A person is known by their secret."""

    name: str
    #: A selector for the message box.
    box: str
    #: A page that costs nothing to draw or to leave.
    blank: str
    port: int
    #: The web server first.
    processes: Sequence[Process]

    def __init__(self, model: Model, folder: Path, logs: Path, *, scaled: bool) -> None:
        self.model, self.folder, self.scaled = model, folder, scaled
        self.log = logs / f"{self.name.lower().replace(' ', '-')}.log"
        self.postgres: Postgres | None = None
        self.redis: Redis | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.scaled:
                self.postgres = stack.enter_context(running(Postgres))
                self.redis = stack.enter_context(running(Redis))
                if (self.folder / "dump").exists():
                    self._postgres_tool("pg_restore", "dump")
            self.install()
            stack.callback(self.stop)
            self.start()
            yield

    def save(self) -> None:
        """Stop, and leave all of its data in its folder."""
        self.stop()
        if self.postgres:
            self._postgres_tool("pg_dump", "--format=custom", "--file=dump")

    def _postgres_tool(self, name: str, *arguments: str) -> None:
        assert self.postgres
        tool = Path(self.postgres.command[0]).resolve().with_name(name)
        subprocess.run([tool, "-d", self.postgres.url, *arguments], cwd=self.folder, check=True)

    def start(self, secret: str = "") -> None:
        """Returns when the first page has been served."""
        server, *workers = self.processes
        with self.client(secret) as client:
            server.launch()
            self.until(lambda: client.get("/", follow_redirects=True).is_success)
        for worker in workers:
            worker.launch()

    def stop(self) -> None:
        for process in self.processes:
            process.stop()

    def client(self, secret: str) -> httpx2.Client:
        options = {"timeout": 600, "trust_env": False, "verify": False}
        return httpx2.Client(base_url=self.url, headers=self.headers(secret), **options)

    def until(self, condition: Callable[[], object], every: float = 0.02) -> None:
        deadline = time.monotonic() + 3600
        while self.processes[0].child.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.ConnectError):
                if condition():
                    return
            time.sleep(every)
        raise RuntimeError(f"{self.name} has ended or is stuck. See {self.log}.")

    def rest(self) -> None:
        """Wait for a moment in which it is doing next to nothing, as a person who reads would."""

        def resting() -> bool:
            before = self.cpu_seconds()
            time.sleep(0.25)
            busy = any(one.status() == psutil.STATUS_RUNNING for one in self._watched())
            return not busy and self.cpu_seconds() - before < 0.025

        self.until(resting)

    def settle(self) -> None:
        """Wait until its background work is done."""
        self.rest()

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._watched())

    def resident_bytes(self) -> int:
        return sum(process.memory_info().rss for process in self._watched())

    def _watched(self) -> list[psutil.Process]:
        return [psutil.Process(process.child.pid) for process in self.processes]

    @abstractmethod
    def install(self) -> None:
        """Set `port` and `processes`, for the stores that are now running."""

    @abstractmethod
    def version(self) -> str:
        """Prepared data is used again for as long as this stays the same."""

    @abstractmethod
    def headers(self, secret: str) -> dict[str, str]: ...

    @abstractmethod
    def add_people(self, number: int) -> list[str]:
        """Their secrets. The first is an administrator."""

    @abstractmethod
    def import_chats(self, chats: dict[str, Sequence[Chat]]) -> list[str]:
        """They are given by their owner's secret. Returns the paths of their pages."""

    @abstractmethod
    def sign_in(self, context: BrowserContext, secret: str) -> None: ...

    @abstractmethod
    def line(self, secret: str, path: str) -> AbstractAsyncContextManager[Line]: ...

    @abstractmethod
    def tidying_early(self, secret: str) -> AbstractContextManager[None]:
        """Within this it tidies at the size at which Tidy Chat does by default."""
