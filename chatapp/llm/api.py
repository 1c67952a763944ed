"""Calls to a Messages API server through the SDK. Every failure leaves as a `ModelError`.

Bodies and events stay plain JSON, which spares the SDK a walk over every message and event.
"""

import asyncio
import json
import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any

from django.conf import settings

from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.wire import Json

if TYPE_CHECKING:
    from anthropic import APIStatusError, AsyncAnthropic, AsyncStream

logger = logging.getLogger(__name__)

ANTHROPIC_URL = "https://api.anthropic.com"
_RETRY_PAUSES = (0.5, 1.5)
_LONGEST_PAUSE = 10
#: How long a connection is kept. With the SDK's 5, most turns would begin with a handshake.
_IDLE_SECONDS = 60
_TOO_LONG = ("prompt is too long", "context length", "context size", "context limit")
_BY_STATUS = {
    401: Problem.KEY_REFUSED,
    402: Problem.SPEND_CAP,
    403: Problem.KEY_REFUSED,
    404: Problem.UNKNOWN_MODEL,
    413: Problem.TOO_LONG,
    429: Problem.RATE_LIMIT,
    502: Problem.UNREACHABLE,
    503: Problem.OVERLOADED,
    504: Problem.STALLED,
    529: Problem.OVERLOADED,
}
# An error in the middle of a stream has status 200.
_BY_TYPE = {
    "overloaded_error": Problem.OVERLOADED,
    "rate_limit_error": Problem.RATE_LIMIT,
    "billing_error": Problem.SPEND_CAP,
    "timeout_error": Problem.STALLED,
}

_Key = tuple[asyncio.AbstractEventLoop, str, str]
_clients: dict[_Key, tuple[asyncio.Future[AsyncAnthropic], asyncio.Task[None]]] = {}


def address() -> str:
    return settings.ANTHROPIC_BASE_URL or ANTHROPIC_URL


async def client() -> AsyncAnthropic:
    """This event loop's client."""
    loop = asyncio.get_running_loop()
    key = loop, address(), settings.ANTHROPIC_API_KEY
    if key not in _clients:
        ready = loop.create_future()
        _clients[key] = ready, loop.create_task(_keep_open(key, ready))
    return await asyncio.shield(_clients[key][0])


async def _keep_open(key: _Key, ready: asyncio.Future[AsyncAnthropic]) -> None:
    """Make a client, and close it when its loop ends and so cancels this task."""
    try:
        # The first imports the SDK, which takes too long for the loop.
        sdk = await asyncio.to_thread(_new_client, *key[1:])
    except Exception as error:  # A malformed address, of the server or of a proxy.
        ready.set_exception(ModelError(Problem.UNREACHABLE, str(error)))
    else:
        async with sdk:
            ready.set_result(sdk)
            await asyncio.Event().wait()
    finally:
        del _clients[key]


def _new_client(url: str, key: str) -> AsyncAnthropic:
    import anthropic

    limits = copy(anthropic.DEFAULT_CONNECTION_LIMITS)
    limits.keepalive_expiry = _IDLE_SECONDS
    return anthropic.AsyncAnthropic(
        base_url=url,
        # With no key the SDK would look for other credentials, and send them to this server.
        api_key=key or "none",
        # Its own retries wait as long as a server asks, even at a spending limit.
        max_retries=0,
        timeout=anthropic.Timeout(None, connect=10),
        # It reads a stream with much less CPU than the default transport.
        http_client=anthropic.DefaultAioHttpClient(limits=limits),
    )


async def get(path: str) -> Any:
    sdk = await client()
    with failures(Problem.UNREACHABLE):
        return await sdk.get(path, cast_to=object)


async def create(body: Json) -> Json:
    message = await _post(body, stream=False)
    if not isinstance(message, dict) or not isinstance(message.get("content"), list):
        raise ModelError(Problem.UNKNOWN, "The answer was not a message of the Messages API.")
    return message


async def open_stream(body: Json) -> AsyncStream[Json]:
    events: AsyncStream[Json] = await _post(body | {"stream": True}, stream=True)
    return events


async def _post(body: Json, *, stream: bool) -> Any:
    sdk = await client()
    import anthropic

    content = json.dumps(body, separators=(",", ":")).encode()
    pauses = iter(_RETRY_PAUSES)
    with failures(Problem.UNREACHABLE):
        while True:
            try:
                return await sdk.post(
                    "/v1/messages",
                    content=content,
                    cast_to=object,
                    stream=stream,
                    stream_cls=anthropic.AsyncStream[object],
                )
            except anthropic.APIError as error:
                wait = _asked_wait(error) if isinstance(error, anthropic.APIStatusError) else 0
                pause = next(pauses, None)
                if pause is None or wait is None or wait > _LONGEST_PAUSE:
                    raise
                await asyncio.sleep(wait or pause * random.uniform(0.75, 1.25))


@contextmanager
def failures(when_disconnected: Problem) -> Iterator[None]:
    import anthropic

    try:
        yield
    except anthropic.APIStatusError as error:
        logger.warning(
            "The model's server answered %s %s to request %s",
            error.status_code,
            error.type,
            error.request_id,
        )
        raise ModelError(_problem(error), error.api_message or error.message) from None
    except anthropic.APIConnectionError as error:
        raise ModelError(when_disconnected, str(error.__cause__ or error)) from None
    except json.JSONDecodeError:
        raise ModelError(Problem.CUT, "The server sent broken JSON.") from None


def _problem(error: APIStatusError) -> Problem:
    said = (error.api_message or error.message).lower()
    if "spend_limit" in (error.error_code or "") or "credit balance" in said:
        return Problem.SPEND_CAP
    if any(phrase in said for phrase in _TOO_LONG):
        return Problem.TOO_LONG
    return _BY_STATUS.get(error.status_code) or _BY_TYPE.get(error.type or "", Problem.UNKNOWN)


def _asked_wait(error: APIStatusError) -> float | None:
    """The seconds that the server wants before another try; None if another is useless."""
    headers = error.response.headers
    passing = error.status_code in (408, 409, 429) or error.status_code >= 500
    if not passing or headers.get("x-should-retry") == "false":
        return None
    if _problem(error) in (Problem.SPEND_CAP, Problem.TOO_LONG):
        return None
    try:
        return float(headers.get("retry-after", 0))
    except ValueError:
        return 0
