"""What a web process does besides answering requests, from its start to its end."""

import asyncio
import gc
import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from django.conf import settings

from chatapp.chat import layers, loop, writing
from chatapp.jobs import embedded, queue
from chatapp.llm import catalog, embedding
from compaction import tokens

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3
RECONNECT_SECONDS = 1
#: How long stopping waits for a database that does not answer.
LAST_SAVE_SECONDS = 4


async def lifespan(
    scope: Any, receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
) -> None:
    await receive()
    loop.server = asyncio.get_running_loop()
    if not settings.REDIS_URL:
        embedded.start_worker()
    threading.Thread(target=_warm_up, daemon=True).start()
    chores = [
        asyncio.create_task(_every(writing.SAVE_SECONDS, writing.save)),
        asyncio.create_task(_every(SWEEP_SECONDS, writing.sweep)),
        asyncio.create_task(_every(SWEEP_SECONDS, lambda: loop.database(queue.sweep))),
    ]
    if settings.REDIS_URL:
        chores.append(asyncio.create_task(_every(RECONNECT_SECONDS, layers.listen)))
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for chore in chores:
        chore.cancel()
    with suppress(TimeoutError):
        await asyncio.wait_for(writing.interrupt(), LAST_SAVE_SECONDS)
    loop.server = None
    await send({"type": "lifespan.shutdown.complete"})


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception as error:
            logger.warning("A periodic task failed and will run again (%s).", type(error).__name__)
        await asyncio.sleep(seconds)


def _warm_up() -> None:
    """Load what the first turn would wait for, while the first page is being served."""
    tokens.encoding()
    catalog.warm_up()
    embedding.embedder()
    # All of that stays, so the collector need not look through it again in the middle of a turn.
    gc.freeze()
