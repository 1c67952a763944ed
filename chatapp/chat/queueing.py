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

#: Work that takes longer goes on beside the next, so that it holds no one up.
_HEAD_START_SECONDS = 0.025


class Rank(IntEnum):
    #: What stands between a message that has been taken and its first word.
    URGENT = 0
    USUAL = 1


_tickets = count()
_waiting: list[tuple[Rank, int, asyncio.Future[None]]] = []
_serving: int | None = None


def is_busy() -> bool:
    return bool(_waiting)


@asynccontextmanager
async def turn(rank: Rank) -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()
    ticket, called = next(_tickets), loop.create_future()
    heappush(_waiting, (rank, ticket, called))
    _call_next(after=None)
    try:
        await called
        loop.call_later(_HEAD_START_SECONDS, _call_next, ticket)
        yield
    finally:
        _call_next(after=ticket)


def _call_next(after: int | None) -> None:
    global _serving
    if _serving == after:
        _serving = None
        while _waiting and _serving is None:
            _, ticket, called = heappop(_waiting)
            if not called.cancelled():
                _serving = ticket
                called.set_result(None)
