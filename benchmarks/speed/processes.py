"""Starting, watching and ending the programs that a run needs."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import psutil
import psycopg
import redis

ROOT = Path(__file__).resolve().parents[2]
_NOT_YET = (httpx2.TransportError, psycopg.OperationalError, redis.ConnectionError)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: Sequence[str | Path], log: Path, **options: Any) -> Iterator[psutil.Popen]:
    with log.open("ab") as output:
        options = {"cwd": ROOT, "stdout": output, "stderr": output} | options
        process = psutil.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(psutil.Error):
            process.send_signal(signal.SIGINT)
            process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def until(
    condition: Callable[[], object], process: psutil.Popen | None = None, seconds: float = 300
) -> None:
    """Wait for a condition that may need a server which is still starting."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*_NOT_YET):
            if condition():
                return
        if process and process.poll() is not None:
            raise RuntimeError(f"{' '.join(map(str, process.args))} has ended. See its log.")
        time.sleep(0.02)
    raise TimeoutError(f"Waited {seconds} s in vain.")


@contextmanager
def postgres(folder: Path, log: Path) -> Iterator[str]:
    """The address of a cluster in this folder, which is made if it is not there."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(found).resolve().parent
    # PostgreSQL refuses to run as root.
    owner: dict[str, Any] = {"cwd": folder, "user": "postgres" if os.getuid() == 0 else None}
    folder.mkdir(mode=0o700, exist_ok=True)
    for path in [folder, *folder.rglob("*")] if owner["user"] else []:
        shutil.chown(path, owner["user"])
    if not any(folder.iterdir()):
        create = [programs / "initdb", "-D.", "-Ubench", "-Atrust", "-EUTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **owner)
    port = free_port()
    with running([programs / "postgres", "-D.", f"-p{port}", "-k", ""], log, **owner) as process:
        url = f"postgresql://bench@127.0.0.1:{port}/postgres"
        until(lambda: psycopg.connect(url).close() is None, process)
        yield url


@contextmanager
def redis_server(log: Path) -> Iterator[str]:
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, log) as process:
        until(redis.Redis(host="127.0.0.1", port=port, retry=None).ping, process)
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def profiling(process: psutil.Popen, output: Path) -> Iterator[None]:
    """Collapsed stacks, one a line with its count, which speedscope and flamegraph.pl read."""
    command = ["py-spy", "record", "--nonblocking", "--format=raw", f"--pid={process.pid}"]
    with running([*command, f"--output={output}"], output.with_name("py-spy.log")):
        yield
