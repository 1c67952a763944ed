"""The threads on which a web process runs views and queries, each with a lasting connection.

Work goes to the thread that came free last. A turn then passes through one thread and one
connection, whose caches are warm, where an executor would go round them all.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_idle: list[ThreadPoolExecutor] = []


class Share:
    """So many threads at once, so that one kind of work cannot starve another."""

    def __init__(self, threads: int) -> None:
        self._room = asyncio.Semaphore(threads)

    async def run[T](self, function: Callable[[], T]) -> T:
        def come_free(_: object) -> None:
            _idle.append(thread)
            self._room.release()

        await self._room.acquire()
        thread = _idle.pop() if _idle else ThreadPoolExecutor(1, "pool")
        work = asyncio.wrap_future(thread.submit(function))
        work.add_done_callback(come_free)
        # A thread is not free just because nobody waits for it any more.
        return await asyncio.shield(work)
