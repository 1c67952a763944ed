"""Many people sending at once. It shares the machine with the product, so it does little."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

import uvloop
from websockets import ConnectionClosed

from benchmarks.speed import text
from benchmarks.speed.model import Manner
from benchmarks.speed.product import Line, Product

SOCKET: dict[str, Any] = {
    "ping_interval": None,
    "max_size": None,
    "open_timeout": 120,
    "proxy": None,
}
PATIENCE = 90


class Waits(NamedTuple):
    """Milliseconds from sending, until a reply's first word and until its last."""

    first: float
    last: float


async def post(port: int, path: str, headers: dict[str, str], body: str) -> None:
    """By hand, since an HTTP client's pool costs more than the servers that are being timed."""
    data = body.encode()
    fields = {"Host": f"127.0.0.1:{port}", "Content-Length": len(data), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"POST {path} HTTP/1.1\r\nConnection: close\r\n{head}\r\n".encode() + data)
    answer = await reader.read()
    writer.close()
    if not answer.startswith(b"HTTP/1.1 20"):
        raise ConnectionError(answer[:40])


def at_once(
    product: Product, chats: Sequence[tuple[str, str]], manner: Manner
) -> list[Waits | None]:
    """One for each secret and path; None if the reply failed."""
    product.model.behave(manner)
    # Playwright keeps this thread's event loop for itself.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(uvloop.run, _at_once(product, chats, manner)).result()


async def _at_once(
    product: Product, chats: Sequence[tuple[str, str]], manner: Manner
) -> list[Waits | None]:
    questions = text.look_backs(manner.first_word)
    async with AsyncExitStack() as stack:
        lines = [await stack.enter_async_context(product.line(*chat)) for chat in chats]
        await asyncio.to_thread(product.settle)
        return await asyncio.gather(*(_turn(line, next(questions), manner) for line in lines))


async def _turn(line: Line, question: str, manner: Manner) -> Waits | None:
    began = time.perf_counter()
    try:
        async with asyncio.timeout(PATIENCE):
            _, first = await asyncio.gather(line.send(question), _hear(line, manner))
    except OSError, ConnectionClosed:
        return None
    return Waits((first - began) * 1000, (time.perf_counter() - began) * 1000)


async def _hear(line: Line, manner: Manner) -> float:
    """When the first word came. A reply counts only if its last word comes too."""
    while manner.first_word not in (frame := await line.receive()):
        pass
    first = time.perf_counter()
    while manner.last_word not in frame:
        frame = await line.receive()
    return first
