"""Running views on threads, so that a slow request body holds up nobody else."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from io import BytesIO
from typing import Any, cast

from a2wsgi.wsgi import WSGIMiddleware, WSGIResponder, build_environ

from chatapp.chat import pool, queueing
from chatapp.operations.bodies import SMALL

#: The longest wait for the next piece of a body.
PATIENCE = 60

Receive = Callable[[], Awaitable[dict[str, Any]]]


class Threads:
    """Runs Django on a limited number of threads for pages, and on others for large uploads."""

    def __init__(self, django: Any) -> None:
        self._django = django
        self._pages = pool.Share(8)
        self._uploads: Any = WSGIMiddleware(django, workers=8)

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Any) -> None:
        async def piece() -> dict[str, Any]:
            """Half a body must never pass for the whole."""
            async with asyncio.timeout(PATIENCE):
                message = await receive()
            if message["type"] == "http.disconnect":
                raise ConnectionResetError
            return message

        size = int(dict(scope["headers"]).get(b"content-length", 0))
        if size > SMALL:
            await self._uploads(scope, piece, send)
            return
        with suppress(ConnectionResetError, TimeoutError):
            body = bytearray()
            while len(body) < size:
                body += (await piece())["body"]
            async with queueing.work.turn(queueing.Rank.USUAL):
                answer = _Answer(self._django, send)
                await self._pages.run(partial(copy_context().run, answer.make, scope, body))
                await answer.flush()


class _Answer(WSGIResponder):
    """Sent whole if it is small. a2wsgi would go from thread to loop and back for each piece."""

    def __init__(self, django: Any, send: Any) -> None:
        self.app, self.loop, self.response_started = django, asyncio.get_running_loop(), False
        self._send = send
        self._held: list[Any] = []
        self._size = 0

    def make(self, scope: Any, body: bytearray) -> None:
        self.wsgi(build_environ(scope, cast(Any, BytesIO(body))), self.start_response)

    def send(self, message: Any) -> None:
        self._held.append(message)
        self._size += len(message.get("body", b""))
        if self._size > SMALL:
            asyncio.run_coroutine_threadsafe(self.flush(), self.loop).result()

    async def flush(self) -> None:
        held, self._held, self._size = self._held, [], 0
        for message in held:
            await self._send(message)
