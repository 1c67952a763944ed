"""Hints to open pages. The database is the truth: a page that misses a hint catches up later."""

import asyncio
import logging
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.contrib.auth.models import User
from django.db import transaction

from chatapp.chat import loop
from chatapp.transcript.models import Chat

logger = logging.getLogger(__name__)

_PATIENCE = 2


def chat_group(chat_id: UUID) -> str:
    return f"chat.{chat_id}"


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


async def send(group: str, event: dict[str, Any]) -> None:
    layer = get_channel_layer()
    assert layer
    try:
        async with asyncio.timeout(_PATIENCE):
            await layer.group_send(group, event)
    except Exception as error:
        logger.warning("Open pages could not be told of a change (%s).", type(error).__name__)


def _send_on_commit(group: str, event: dict[str, Any]) -> None:
    def tell() -> None:
        # The in-memory layer is safe only on the loop that its consumers run on.
        if loop.server:
            loop.spawn(send(group, event))
        else:
            async_to_sync(send)(group, event)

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
