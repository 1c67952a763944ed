"""Hints to open pages. The database is the truth: a page that misses a hint catches up later."""

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from chatapp.chat import layers, loop
from chatapp.transcript.models import Chat


def chat_group(chat_id: UUID) -> str:
    return f"chat.{chat_id}"


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


async def send(group: str, event: dict[str, Any]) -> None:
    if settings.REDIS_URL:
        loop.spawn(layers.relay((group, event)))
    await layers.deliver((group, event))


def _send_on_commit(group: str, event: dict[str, Any]) -> None:
    def tell() -> None:
        if loop.server:
            loop.spawn(send(group, event))
        elif settings.REDIS_URL:
            async_to_sync(layers.publish)([(group, event)])

    transaction.on_commit(tell)


def on_changed(*, chat: Chat, **_: object) -> None:
    _send_on_commit(chat_group(chat.pk), {"type": "chat.changed", "revision": chat.revision})


def on_deleted(*, instance: Chat, **_: object) -> None:
    _send_on_commit(chat_group(instance.pk), {"type": "access.changed"})


def on_signed_out(*, user: User | None, request: Any, **_: object) -> None:
    if user:
        event = {"type": "access.changed", "session": request.session.session_key}
        _send_on_commit(user_group(user.pk), event)


def on_user_saved(*, instance: User, **_: object) -> None:
    _send_on_commit(user_group(instance.pk), {"type": "access.changed"})
