"""Running views on threads, so that a slow request body holds up nobody else."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from a2wsgi import WSGIMiddleware

from chatapp.chat import queueing
from chatapp.operations.bodies import SMALL

#: The longest wait for the next piece of a body.
PATIENCE = 60

Receive = Callable[[], Awaitable[dict[str, Any]]]


class Threads:
    """Runs Django on two fixed pools of threads: one for pages, and one for large uploads."""

    def __init__(self, django: Any) -> None:
        self._pages: Any = WSGIMiddleware(django, workers=8)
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
                await self._pages(scope, lambda: _whole(bytes(body)), send)


async def _whole(body: bytes) -> dict[str, Any]:
    return {"type": "http.request", "body": body}
