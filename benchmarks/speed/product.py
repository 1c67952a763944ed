"""What the measurements need of a chat app. Tidy Chat and its peer each fill this in."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    ExitStack,
    contextmanager,
)
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil
from playwright.sync_api import BrowserContext

from benchmarks.speed import processes
from benchmarks.speed.model import Model
from compaction.chatfile import Chat

#: The tokens of context at which Tidy Chat's default policy tidies.
TIDY_AT = 16_800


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

    def __init__(self, model: Model, folder: Path, logs: Path, *, scaled: bool) -> None:
        self.model, self.folder, self.scaled = model, folder, scaled
        self.log = logs / f"{self.name.lower().replace(' ', '-')}.log"
        self.port = processes.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database_url = self.redis_url = ""
        #: The web server first.
        self.processes: list[psutil.Popen] = []
        self._started = ExitStack()

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.scaled:
                cluster = processes.postgres(self.folder / "postgres", self.log)
                self.database_url = stack.enter_context(cluster)
                self.redis_url = stack.enter_context(processes.redis_server(self.log))
            stack.callback(self.stop)
            self.start()
            yield

    def start(self, secret: str = "") -> None:
        """Returns when the first page has been served."""
        with self.client(secret) as client:
            server = self._spawn(self.serve_command())
            processes.until(lambda: client.get("/", follow_redirects=True).is_success, server)

    def stop(self) -> None:
        self._started.close()
        self.processes.clear()

    def _spawn(self, command: Sequence[str | Path]) -> psutil.Popen:
        started = processes.running(command, self.log, env=self.environment(), cwd=self.home)
        self.processes.append(self._started.enter_context(started))
        return self.processes[-1]

    def client(self, secret: str) -> httpx2.Client:
        return httpx2.Client(base_url=self.url, headers=self.headers(secret), timeout=600)

    def rest(self) -> None:
        """Wait for a moment in which it is doing next to nothing, as a person who reads would."""

        def resting() -> bool:
            before = self.cpu_seconds()
            time.sleep(0.25)
            return self.cpu_seconds() - before < 0.025

        processes.until(resting, self.processes[0], seconds=1800)

    def settle(self) -> None:
        """Wait until its background work is done."""
        self.rest()

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._family())

    def resident_bytes(self) -> int:
        return sum(process.memory_info().rss for process in self._family())

    def _family(self) -> list[psutil.Process]:
        return [each for one in self.processes for each in (one, *one.children(recursive=True))]

    @property
    @abstractmethod
    def home(self) -> Path:
        """The working folder of its processes."""

    @abstractmethod
    def version(self) -> str:
        """Prepared data is used again for as long as this stays the same."""

    @abstractmethod
    def serve_command(self) -> Sequence[str | Path]: ...

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def headers(self, secret: str) -> dict[str, str]: ...

    @abstractmethod
    def add_people(self, number: int) -> list[str]:
        """Their secrets. The first is an administrator."""

    @abstractmethod
    def import_chats(self, chats: Sequence[tuple[str, Chat]]) -> list[str]:
        """Each is given with its owner's secret. Returns the paths of their pages."""

    @abstractmethod
    def sign_in(self, context: BrowserContext, secret: str) -> None: ...

    @abstractmethod
    def line(self, secret: str, path: str) -> AbstractAsyncContextManager[Line]: ...

    @abstractmethod
    def tidying_early(self, secret: str) -> AbstractContextManager[None]:
        """Within this it tidies at `TIDY_AT` tokens."""
