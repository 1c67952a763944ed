"""Tidy Chat, run from this checkout with its default settings."""

import hashlib
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from urllib.parse import urlencode
from uuid import uuid4

from playwright.sync_api import BrowserContext
from websockets.asyncio.client import connect

from benchmarks.speed import load, text
from benchmarks.speed.product import Line, Product
from compaction.chatfile import Chat
from tests.processes import ROOT, Person, Site

# In one process, as there may be hundreds of owners.
_IMPORT = """
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
for secret, file in {files!r}.items():
    owner = User.objects.get(pk=Session.objects.get(pk=secret).get_decoded()["_auth_user_id"])
    call_command("import_chats", file, user=owner.username)
"""


class TidyChat(Product):
    name = "Tidy Chat"
    box = "#message"
    blank = "/static/favicon.svg"

    def install(self) -> None:
        self.site = Site(
            self.folder,
            postgres=self.postgres,
            redis=self.redis,
            workers=int(self.scaled),
            ANTHROPIC_BASE_URL=self.model.url,
            ANTHROPIC_API_KEY="sk-loopback",
        )
        self.port, self.processes = self.site.webs[0].port, self.site.processes
        for process in self.processes:
            process.log = self.log

    def version(self) -> str:
        migrations = sorted(ROOT.glob("chatapp/*/migrations/0*.py"))
        return hashlib.sha256(b"".join(path.read_bytes() for path in migrations)).hexdigest()

    def headers(self, secret: str) -> dict[str, str]:
        return dict(Person(self.site, secret).headers)

    def add_people(self, number: int) -> list[str]:
        people = self.site.people(*(f"person{at}" for at in range(number)))
        self.site.rows(
            "UPDATE auth_user SET is_staff = TRUE, is_superuser = TRUE"
            " WHERE username = 'person0' RETURNING id"
        )
        return [person.session_key for person in people]

    def import_chats(self, chats: dict[str, Sequence[Chat]]) -> list[str]:
        files = {secret: self.folder / f"{secret}.jsonl" for secret in chats}
        for secret, file in files.items():
            file.write_bytes(text.replay_file(chats[secret]))
        printed = self.site.shell(_IMPORT.format(files={k: str(v) for k, v in files.items()}))
        for file in files.values():
            file.unlink()
        return list(printed.split())

    def lanes(self) -> set[str]:
        """Those of the background jobs that are due or running."""
        rows = self.site.rows("SELECT lane FROM jobs_job WHERE status IN ('queued', 'running')")
        return {lane for (lane,) in rows if not lane.startswith("pause:")}

    def settle(self) -> None:
        self.rest()
        while self.lanes():
            self.until(lambda: not self.lanes(), every=0.25)
            self.rest()
        if "could not be loaded" in self.log.read_text():
            raise RuntimeError(f"With no embedder, the figures would flatter it. See {self.log}.")

    def sign_in(self, context: BrowserContext, secret: str) -> None:
        context.add_cookies([{"name": "sessionid", "value": secret, "url": self.url}])

    @asynccontextmanager
    async def line(self, secret: str, path: str) -> AsyncIterator[Line]:
        headers = self.headers(secret)
        form = {"Content-Type": "application/x-www-form-urlencoded", "HX-Request": "true"}

        async def send(question: str) -> None:
            body = urlencode({"text": question, "client_id": uuid4()})
            await load.post(self.port, f"{path}send/", headers | form, body)

        address = f"ws://127.0.0.1:{self.port}/ws{path}"
        async with connect(address, additional_headers=headers, **load.SOCKET) as socket:
            await socket.send(json.dumps({"revision": 0, "first": 0, "language": "en"}))
            await socket.recv()
            yield Line(send, lambda: socket.recv(decode=True))

    def tidying_early(self, secret: str) -> AbstractContextManager[None]:
        return nullcontext()
