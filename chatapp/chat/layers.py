"""How a hint reaches sockets: this process's at once, and other processes' by way of Redis."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from channels.exceptions import ChannelFull
from channels.layers import InMemoryChannelLayer, channel_layers

logger = logging.getLogger(__name__)

#: A group, and the event for its sockets.
Hint = tuple[str, dict[str, Any]]

_EVERYONE = "hints"
_THIS_PROCESS = uuid4().hex
_PATIENCE = 2
_BATCH_SECONDS = 0.02

_outbox: list[Hint] = []


class LocalLayer(InMemoryChannelLayer):
    _cleaned_at = 0.0

    async def send(self, channel: str, message: dict[str, Any]) -> None:
        """A socket that is far behind misses hints, and its page asks for what it missed."""
        with suppress(ChannelFull):
            await super().send(channel, message)

    def _clean_expired(self) -> None:
        """Channels would look through every socket for every frame."""
        if (now := time.monotonic()) > self._cleaned_at + 1:
            self._cleaned_at = now
            super()._clean_expired()  # type: ignore[misc]


async def deliver(hint: Hint) -> None:
    """Only on the loop that the sockets run on: their layer is not safe for threads."""
    await channel_layers["default"].group_send(*hint)


async def relay(hint: Hint) -> None:
    """Redis takes one message at a time, so hints that come meanwhile go together in the next."""
    _outbox.append(hint)
    if len(_outbox) == 1:
        while hints := _outbox[:]:
            await publish(hints)
            await asyncio.sleep(_BATCH_SECONDS)
            del _outbox[: len(hints)]


async def publish(hints: list[Hint]) -> None:
    try:
        async with asyncio.timeout(_PATIENCE):
            message = {"from": _THIS_PROCESS, "hints": hints}
            await channel_layers["relay"].group_send(_EVERYONE, message)
    except Exception as error:
        logger.warning("Other processes missed a hint (%s).", type(error).__name__)


async def listen() -> None:
    """Pass on what other processes publish, until it is cancelled or Redis cannot be reached."""
    redis = channel_layers["relay"]
    channel = await redis.new_channel()
    await redis.group_add(_EVERYONE, channel)
    while message := await redis.receive(channel):
        for hint in () if message["from"] == _THIS_PROCESS else message["hints"]:
            await deliver(hint)
