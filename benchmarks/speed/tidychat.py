"""Tidy Chat, run from this checkout with its default settings."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, closing, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import psycopg
from playwright.sync_api import BrowserContext
from websockets.asyncio.client import connect

from benchmarks.speed import load
from benchmarks.speed.processes import ROOT, until
from benchmarks.speed.product import Line, Product
from compaction.chatfile import Chat

_CSRF = "benchmark".ljust(32, "0")


class TidyChat(Product):
    name = "Tidy Chat"
    box = "#message"
    blank = "/static/favicon.svg"
    home = ROOT

    def version(self) -> str:
        migrations = sorted(ROOT.glob("chatapp/*/migrations/0*.py"))
        return hashlib.sha256(b"".join(path.read_bytes() for path in migrations)).hexdigest()

    def serve_command(self) -> list[str]:
        return [sys.executable, "manage.py", "serve", "--port", str(self.port)]

    def environment(self) -> dict[str, str]:
        ours = ("TIDYCHAT_", "ANTHROPIC_", "DJANGO_")
        return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "TIDYCHAT_DATA_DIR": str(self.folder / "data"),
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "sk-loopback",
            "DATABASE_URL": self.database_url,
            "REDIS_URL": self.redis_url,
        }

    def start(self, secret: str = "") -> None:
        super().start(secret)
        if self.scaled:
            self._spawn([sys.executable, "-m", "celery", "-A", "chatapp", "worker"])

    def headers(self, secret: str) -> dict[str, str]:
        return {"Cookie": f"sessionid={secret}; csrftoken={_CSRF}", "X-CSRFToken": _CSRF}

    def add_people(self, number: int) -> list[str]:
        return list(self.inside("add_people", number))

    def import_chats(self, chats: Sequence[tuple[str, Chat]]) -> list[str]:
        owned = [(secret, chat.model_dump(mode="json")) for secret, chat in chats]
        return list(self.inside("import_chats", owned))

    def inside(self, function: str, *arguments: object) -> Any:
        """Call a function of `inside.py` on this installation's data."""
        command = [sys.executable, "-m", "benchmarks.speed.inside", function]
        given = json.dumps(arguments).encode()
        return json.loads(
            subprocess.check_output(command, input=given, cwd=ROOT, env=self.environment())
        )

    def query(self, sql: str) -> list[Any]:
        """For finding what to ask for, and for knowing when background work is done."""
        file = self.folder / "data" / "tidychat.sqlite3"
        with closing(
            psycopg.connect(self.database_url) if self.scaled else sqlite3.connect(file)
        ) as database:
            return [row[0] for row in database.execute(sql)]

    def jobs(self) -> list[str]:
        """The lanes with work to do now."""
        return self.query(
            "SELECT lane FROM jobs_job WHERE status <> 'failed' AND lane NOT LIKE 'pause:%'"
        )

    def settle(self) -> None:
        self.rest()
        while self.jobs():
            until(lambda: not self.jobs(), self.processes[0], seconds=3600)
            self.rest()

    def sign_in(self, context: BrowserContext, secret: str) -> None:
        context.add_cookies([{"name": "sessionid", "value": secret, "url": self.url}])

    @asynccontextmanager
    async def line(self, secret: str, path: str) -> AsyncIterator[Line]:
        headers = self.headers(secret)
        form = {"Content-Type": "application/x-www-form-urlencoded", "HX-Request": "true"}

        async def send(text: str) -> None:
            body = urlencode({"text": text, "client_id": uuid4()})
            await load.post(self.port, f"{path}send/", headers | form, body)

        address = f"ws://127.0.0.1:{self.port}/ws{path}"
        async with connect(address, additional_headers=headers, **load.SOCKET) as socket:
            await socket.send(json.dumps({"revision": 0, "first": 0, "language": "en"}))
            await socket.recv()
            yield Line(send, lambda: socket.recv(decode=True))

    def tidying_early(self, secret: str) -> AbstractContextManager[None]:
        return nullcontext()
