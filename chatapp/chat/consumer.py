"""The socket of one open chat page. It only reads: every change comes in over HTTP."""

from typing import Any
from uuid import UUID

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils import translation
from pydantic import BaseModel, Field, ValidationError

from chatapp.chat import broadcast, loop, updates
from chatapp.chat.live_reply import LiveReply
from chatapp.chat.queueing import Rank
from chatapp.chat.socket_access import Visitor, not_found
from chatapp.memory import indexing

#: The page goes home when the socket closes with this code.
GONE = 4404


class Hello(BaseModel):
    """What a page says on connecting, and now and then after that."""

    revision: int = Field(ge=0, lt=2**31)
    first: int = Field(ge=0, lt=2**31)
    language: str = Field(max_length=20)


class ChatConsumer(AsyncWebsocketConsumer):
    chat_id: UUID
    page: Hello | None = None

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would visit its one database thread before each streamed frame.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self.chat_id = self.scope["url_route"]["kwargs"]["chat_id"]
        self.visitor = Visitor(self.scope)
        self.replies: dict[int, LiveReply] = {}
        owner_id = await loop.database(self.visitor.owner_of, self.chat_id)
        if owner_id and self.visitor.from_this_site:
            self.groups = [broadcast.chat_group(self.chat_id), broadcast.user_group(owner_id)]
            await self.accept()
        else:
            await not_found(self.scope, None, self.base_send)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            hello = Hello.model_validate_json(text_data or "")
            hello.language = translation.get_supported_language_variant(hello.language)
        except ValidationError, LookupError:
            await self.close(4400)
            return
        if self.page and not await self._still_allowed():
            return
        # Joined before reading, so that no change falls between; and again, as membership lapses.
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        opened = not self.page
        self.page = hello
        await self._catch_up(hello)
        if opened:
            await loop.database(indexing.wake, self.chat_id, rank=Rank.USUAL)

    async def chat_changed(self, event: dict[str, Any]) -> None:
        if self.page and event["revision"] > self.page.revision:
            await self._catch_up(self.page)

    async def reply_progress(self, event: dict[str, Any]) -> None:
        if self.page and (reply := self.replies.get(event["id"])):
            reply.take(updates.Progress(event["id"], event["text"], event["activity"]))
            await self._show("", self.page, reply)

    async def access_changed(self, event: dict[str, Any]) -> None:
        # Signing out is announced just before the session is deleted.
        if event.get("session") == self.visitor.session_key:
            await self.close(GONE)
        else:
            await self._still_allowed()

    async def _still_allowed(self) -> bool:
        if await loop.database(self.visitor.owner_of, self.chat_id):
            return True
        await self.close(GONE)
        return False

    async def _catch_up(self, page: Hello) -> None:
        update = await loop.database(
            updates.since, self.chat_id, page.revision, page.first, page.language, rank=Rank.PAGE
        )
        if not update:
            await self.close(GONE)
            return
        page.revision = update.revision
        self.replies = {
            saved.id: self.replies.get(saved.id) or LiveReply(saved) for saved in update.writing
        }
        for saved in update.writing:
            reply = self.replies[saved.id]
            if len(saved.text) > len(reply.latest.text) or not reply.latest.text:
                reply.take(saved)
            if saved.id in update.redrawn:
                reply.redrawn()
        await self._show(update.html, page, *self.replies.values())

    async def _show(self, html: str, page: Hello, *replies: LiveReply) -> None:
        with translation.override(page.language):
            html += "".join(reply.swaps() for reply in replies)
        if html:
            await self.send(html)
