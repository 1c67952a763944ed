"""The order in which the event loop hands work to threads: one piece at a time, replies first.

Python runs one thread at a time. A burst that is let in all at once gets through no sooner, spends
much of its time changing threads and waiting for SQLite's lock, and makes everyone wait for all.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum
from heapq import heappop, heappush
from itertools import count


class Rank(IntEnum):
    #: What stands between a message that has been taken and its first word.
    URGENT = 0
    USUAL = 1


class Queue:
    def __init__(self, head_start: float) -> None:
        """Work that takes over `head_start` seconds goes on beside the next, to hold no one up."""
        self._head_start = head_start
        self._tickets = count()
        self._waiting: list[tuple[Rank, int, asyncio.Future[None]]] = []
        self._serving: int | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    @asynccontextmanager
    async def turn(self, rank: Rank) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        ticket, called = next(self._tickets), loop.create_future()
        heappush(self._waiting, (rank, ticket, called))
        self._call_next(after=None)
        try:
            await called
            loop.call_later(self._head_start, self._call_next, ticket)
            yield
        finally:
            self._call_next(after=ticket)

    def _call_next(self, after: int | None) -> None:
        if self._serving == after:
            self._serving = None
            while self._waiting and self._serving is None:
                _, ticket, called = heappop(self._waiting)
                if not called.cancelled():
                    self._serving = ticket
                    called.set_result(None)


work = Queue(head_start=0.025)
