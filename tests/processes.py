"""The product as real processes, used from outside over HTTP and WebSocket. It needs no Django.

    with Loopback() as claude, deployed(claude.url, scaled=True, webs=2) as site:
        ann, bob = site.people("ann", "bob")
        ann.send("Hello")                       # in the chat `ann.chat_id`
        with ann.tab(web=1) as tab:             # a socket on the second web process
            tab.until("assistant done")
        site.webs[0].kill()
        site.webs[0].start()

Other keywords of `deployed` are environment variables.
"""

import json
import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx2
import psycopg
from websockets.sync.client import connect

from tests.services import Postgres, Process, Redis, free_port, running

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]

_SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
for name in {names!r}:
    client = Client()
    client.force_login(User.objects.get_or_create(username=name)[0])
    print(client.session.session_key)
"""


def environment(data_dir, **variables):
    """This process's, less every setting of the product's."""
    ours = ("TIDYCHAT_", "ANTHROPIC_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    given = {"TIDYCHAT_DATA_DIR": data_dir, "PYTHONUNBUFFERED": 1, **variables}
    return kept | {name: str(value) for name, value in given.items()}


class Web(Process):
    def __init__(self, log, env, command=MANAGE, **options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([*command, "serve", "--port", self.port], log, env=env, **options)

    def health(self):
        return httpx2.get(f"{self.url}/healthz", timeout=30, trust_env=False, verify=False)

    def is_ready(self):
        with suppress(httpx2.TransportError):
            return self.health().status_code == 200


class Worker(Process):
    def __init__(self, log, env):
        command = [sys.executable, "-m", "celery", "-A", "chatapp", "worker"]
        super().__init__(command, log, env=env, cwd=ROOT)

    def stop(self):
        """Asked politely, it would first finish its jobs."""
        self.kill()


class Site:
    def __init__(self, folder, *, postgres=None, redis=None, webs=1, workers=0, **variables):
        self.data_dir, self.postgres, self.redis = folder / "data", postgres, redis
        self.database_file = self.data_dir / "tidychat.sqlite3"
        stores = {"DATABASE_URL": postgres, "REDIS_URL": redis}
        variables |= {name: store.url for name, store in stores.items() if store}
        self.env = environment(self.data_dir, **variables)
        self.webs = [Web(folder / f"web{at}.log", self.env) for at in range(webs)]
        self.workers = [Worker(folder / f"worker{at}.log", self.env) for at in range(workers)]
        self.processes = [*self.webs, *self.workers]

    @property
    def logs(self):
        return "\n".join(process.output for process in self.processes)

    def run(self, *arguments, **variables):
        """Run `tidychat ARGUMENTS`, to whatever end."""
        command, env = [*MANAGE, *map(str, arguments)], self.env | variables
        return subprocess.run(
            command, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )

    def manage(self, *arguments, **variables):
        """The output of a command that must succeed."""
        result = self.run(*arguments, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def shell(self, code):
        return self.manage("shell", "--no-imports", "-c", code)

    def people(self, *names):
        """Signed-in people, with new accounts where need be."""
        return [Person(self, key) for key in self.shell(_SIGN_IN.format(names=names)).split()]

    def rows(self, query):
        """Use the database behind the product's back."""
        if self.postgres:
            database = psycopg.connect(self.postgres.url, autocommit=True)
        else:
            database = sqlite3.connect(self.database_file, timeout=60, isolation_level=None)
        with closing(database):
            return database.execute(query).fetchall()


@contextmanager
def deployed(model_url, *, scaled=False, webs=1, workers=1, **variables):
    """Embedded, or with PostgreSQL, Redis and workers. Every process is started at once."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tidychat-site-")))
        parts = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "sk-loopback"} | variables
        if scaled:
            parts["postgres"] = stack.enter_context(running(Postgres))
            parts["redis"] = stack.enter_context(running(Redis))
            parts["workers"] = workers
        site = Site(folder, webs=webs, **parts)
        for process in site.processes:
            process.launch()
            stack.callback(process.stop)
        for process in site.processes:
            process.wait_until_ready()
        yield site


class Person:
    """A signed-in browser. `web` picks the web process; `headers` serve any other client too."""

    def __init__(self, site, session_key):
        self.site, self.session_key, self.chat_id = site, session_key, uuid4()
        token = secrets.token_hex(16)
        cookies = f"sessionid={session_key}; csrftoken={token}"
        self.headers = {"Cookie": cookies, "X-CSRFToken": token}
        # There is no TLS here, and loading the certificates is slow.
        self.http = httpx2.Client(headers=self.headers, timeout=60, trust_env=False, verify=False)

    def address(self, path="", web=0):
        """A path that does not start with a slash is within the open chat."""
        within = "" if path.startswith("/") else f"/c/{self.chat_id}/"
        return f"{self.site.webs[web].url}{within}{path}"

    def get(self, path="", web=0, **query):
        return self.http.get(self.address(path, web), params=query)

    def post(self, path, web=0, files=None, **data):
        headers = {"HX-Request": "true"}
        return self.http.post(self.address(path, web), data=data, files=files, headers=headers)

    def send(self, text, web=0, **data):
        """Without waiting for the reply."""
        return self.post("send/", web, **{"text": text, "client_id": uuid4(), "new": "", **data})

    @contextmanager
    def tab(self, web=0, revision=0):
        """The open chat's socket. At revision 0 it is first sent what the page would show."""
        server = self.site.webs[web]
        address = f"ws://127.0.0.1:{server.port}/ws/c/{self.chat_id}/"
        options = {"origin": server.url, "additional_headers": self.headers, "proxy": None}
        with connect(address, max_size=None, open_timeout=60, **options) as socket:
            yield Tab(socket, revision)


class Tab:
    def __init__(self, socket, revision):
        self.socket, self.revision = socket, revision
        #: All the HTML that has come.
        self.seen = ""
        self.hello()

    def hello(self):
        """Ask for anything that was missed, as a page does when its socket is quiet."""
        self.socket.send(json.dumps({"revision": self.revision, "first": 0, "language": "en"}))

    def until(self, wanted, seconds=60):
        """Read until `wanted`, a string or a test of the HTML so far, is met."""
        deadline = time.monotonic() + seconds
        while not (wanted(self.seen) if callable(wanted) else wanted in self.seen):
            self.seen += self.socket.recv(timeout=max(0, deadline - time.monotonic()))
