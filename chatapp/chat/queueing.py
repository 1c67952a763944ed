"""The order in which the event loop hands work to threads: a little at a time, replies first.

Python runs one thread at a time. A burst that is let in all at once gets through no sooner, spends
much of its time changing threads and waiting for SQLite's lock, and makes everyone wait for all.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from enum import IntEnum
from heapq import heappop, heappush
from itertools import count

from django.conf import settings


class Rank(IntEnum):
    #: A page's update, which the browser draws while the rest goes on.
    PAGE = 0
    #: What stands between a message that has been taken and its first word.
    URGENT = 1
    USUAL = 2


class Queue:
    def __init__(self, head_start: float, abreast: int = 1) -> None:
        """Work that takes over `head_start` seconds goes on beside the next, to hold no one up."""
        self._head_start, self._abreast = head_start, abreast
        self._tickets = count()
        self._waiting: list[tuple[Rank, int, asyncio.Future[None]]] = []
        self._serving: set[int] = set()
        self._emptied = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    async def lull(self, longest: float) -> None:
        """Let all that is waiting go first, unless that takes over `longest` seconds."""
        if self.is_busy:
            with suppress(TimeoutError):
                async with asyncio.timeout(longest):
                    await self._emptied.wait()

    @asynccontextmanager
    async def turn(self, rank: Rank) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        ticket, called = next(self._tickets), loop.create_future()
        heappush(self._waiting, (rank, ticket, called))
        self._call_next()
        try:
            await called
            loop.call_later(self._head_start, self._release, ticket)
            yield
        finally:
            self._release(ticket)

    def _release(self, ticket: int) -> None:
        self._serving.discard(ticket)
        self._call_next()

    def _call_next(self) -> None:
        while self._waiting and len(self._serving) < self._abreast:
            _, ticket, called = heappop(self._waiting)
            if not called.cancelled():
                self._serving.add(ticket)
                called.set_result(None)
        if not self._serving:
            self._emptied.set()
            self._emptied = asyncio.Event()


# One can run while others wait for PostgreSQL. On SQLite they would wait for each other's lock.
work = Queue(head_start=0.1, abreast=3) if settings.DATABASE_URL else Queue(head_start=0.025)
