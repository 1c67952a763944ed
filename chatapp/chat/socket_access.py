"""Who may listen to a chat."""

from collections.abc import Awaitable, Callable, Mapping
from importlib import import_module
from types import SimpleNamespace
from typing import Any, cast
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest, parse_cookie

from chatapp.transcript.models import Chat


class Visitor:
    def __init__(self, scope: Mapping[str, Any]) -> None:
        self._headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        cookies = parse_cookie(self._headers.get("cookie", ""))
        self.session_key = cookies.get(settings.SESSION_COOKIE_NAME)

    @property
    def from_this_site(self) -> bool:
        """The port counts: browsers send this site's cookies from pages on any other port."""
        origin = self._headers.get("origin", "")
        same = urlsplit(origin).netloc == self._headers.get("host")
        return not origin or same or origin in settings.CSRF_TRUSTED_ORIGINS

    def owner_of(self, chat_id: UUID) -> int | None:
        """The visitor's id, if the chat is theirs. A session can end while its socket is open."""
        session = import_module(settings.SESSION_ENGINE).SessionStore(self.session_key)
        user = get_user(cast(HttpRequest, SimpleNamespace(session=session)))
        return user.pk if Chat.objects.filter(pk=chat_id, owner_id=user.pk).exists() else None


async def not_found(scope: Any, receive: Any, send: Callable[[Any], Awaitable[None]]) -> None:
    """Answer a socket's handshake as a page that does not exist is answered."""
    if "websocket.http.response" in scope.get("extensions", {}):
        await send({"type": "websocket.http.response.start", "status": 404, "headers": []})
        await send({"type": "websocket.http.response.body", "body": b""})
    else:
        await send({"type": "websocket.close"})
