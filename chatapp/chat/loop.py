"""The web server's event loop, as seen from threads, and the database as seen from the loop."""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any

from django.db import close_old_connections

from chatapp.chat import pool, queueing
from chatapp.chat.queueing import Rank

#: None in a worker or a command.
server: asyncio.AbstractEventLoop | None = None

# Channels would put every socket's queries on one thread.
_threads = pool.Share(8)
_tasks: set[asyncio.Task[None]] = set()


def spawn(work: Coroutine[Any, Any, None]) -> None:
    """From any thread, start a task on the server's loop that no request or socket owns."""
    if server is None:
        work.close()
        raise RuntimeError("Replies need the ASGI application: start it with `tidychat serve`.")
    server.call_soon_threadsafe(_start, work, context=Context())


def _start(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)


async def database[*Arguments, T](
    function: Callable[[*Arguments], T], *args: *Arguments, rank: Rank = Rank.URGENT
) -> T:
    def call() -> T:
        close_old_connections()
        return function(*args)

    async with queueing.work.turn(rank):
        return await _threads.run(call)
