"""Request bodies: how large they may be, and keeping slow ones from holding up other people."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from chatapp.chat import queueing

#: A body up to this size is read before it gets a thread. A larger one needs an account.
SMALL = 256 * 1024
#: The longest wait for the next piece of a body.
PATIENCE = 60

Receive = Callable[[], Awaitable[dict[str, Any]]]


class LimitMiddleware(MiddlewareMixin):
    """It must come before the CSRF check, which reads the whole body."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if size <= SMALL:
            return None
        if not request.user.is_authenticated:
            return _refuse(401, _("Sign in first."))
        name = request.resolver_match.view_name if request.resolver_match else ""
        limit = settings.LARGE_UPLOADS.get(name, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        if size <= limit:
            return None
        words = _("That is larger than the limit of %(limit)s.") % {"limit": filesizeformat(limit)}
        return _refuse(413, words)


def _refuse(status: int, words: str) -> HttpResponse:
    return HttpResponse(words, status=status, content_type="text/plain; charset=utf-8")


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
