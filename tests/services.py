"""Child processes, and a PostgreSQL and a Redis of a test's own, on free loopback ports.

`python -m tests.services COMMAND…` runs a command with DATABASE_URL naming such a PostgreSQL.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis

from tests.needs import need


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    """A child that can be ended and started again. Its output is added to the file `log`."""

    ending = signal.SIGTERM

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = list(map(str, command)), Path(log), options
        self.child = None

    @property
    def output(self):
        return self.log.read_text()

    def is_ready(self):
        return True

    def launch(self):
        with self.log.open("a") as log:
            self.child = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )

    def wait_until_ready(self, seconds=180):
        deadline = time.monotonic() + seconds
        while not self.is_ready():
            assert self.child.poll() is None, f"{self.command} ended:\n{self.output}"
            assert time.monotonic() < deadline, f"{self.command} is not ready:\n{self.output}"
            time.sleep(0.02)

    def start(self):
        self.launch()
        self.wait_until_ready()

    def kill(self):
        if self.child:
            self.child.kill()
            self.child.wait()

    def stop(self):
        if self.child:
            self.child.send_signal(self.ending)
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(10)
            self.kill()


class Postgres(Process):
    #: At once, with no checkpoint: the next start recovers as from a crash.
    ending = signal.SIGQUIT

    def __init__(self, folder):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        initdb = shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
        need(initdb, "PostgreSQL is not installed.")
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        settings = ["-U", "tidychat", "-A", "trust", "-E", "UTF8", "--no-sync", "--locale=C.UTF-8"]
        subprocess.run([initdb, *settings, "data"], check=True, capture_output=True, **options)
        port = free_port()
        self.url = f"postgresql://tidychat@127.0.0.1:{port}/postgres"
        server = [Path(initdb).with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port]
        super().__init__([*server, "-k", "", "-N", 300], folder / "log", **options)

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


class Redis(Process):
    """It saves nothing, so a restart also empties it."""

    def __init__(self, folder):
        need(shutil.which("redis-server"), "Redis is not installed.")
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        super().__init__(command, folder / "log", cwd=folder)

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


@contextmanager
def running(kind):
    """`with running(Postgres) as server`, in a folder that goes when it stops."""
    with tempfile.TemporaryDirectory(prefix="tidychat-service-") as folder:
        server = kind(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


if __name__ == "__main__":
    with running(Postgres) as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url}))
