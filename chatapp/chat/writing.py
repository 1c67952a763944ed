"""Writing a reply: assemble its context, stream it, show it as it comes, and store how it ended."""

import asyncio
import logging
import time
from contextlib import aclosing

from django.db import Error as DatabaseError

from chatapp.chat import broadcast, loop, queueing, saving
from chatapp.chat.draft import Draft
from chatapp.llm import replies
from chatapp.llm.errors import ModelError, Problem
from chatapp.memory import contexts
from chatapp.transcript.models import Message
from compaction.context import TooLarge

logger = logging.getLogger(__name__)

SAVE_SECONDS = 0.5
_FRAMES_A_SECOND = 30
#: With many replies at once, each is redrawn less often.
_FRAMES_A_SECOND_IN_ALL = 500
#: A reply that has begun rests while others wait for their first word, for so long at a time.
_REST_SECONDS = 1.5
#: Long enough to read all that came during a rest.
_READ_SECONDS = 0.01
#: The share of the budget for the one retry after "prompt is too long".
_SHRINK = 0.6

_streams: dict[Draft, asyncio.Task[None]] = {}


def start(reply: Message) -> None:
    loop.spawn(_write(Draft(reply)))


async def _write(draft: Draft) -> None:
    stream = _streams[draft] = asyncio.create_task(_stream(draft))
    showing = asyncio.create_task(_show(draft))
    try:
        await asyncio.wait([stream])
        showing.cancel()
        if queueing.work.is_busy:  # Its last words need not wait for it to be stored.
            await _hint(draft)
        if following := await _finish(draft):
            start(following)
    finally:
        del _streams[draft]


async def _stream(draft: Draft) -> None:
    try:
        try:
            await _converse(draft, shrink=1)
        except ModelError as error:
            if error.problem != Problem.TOO_LONG or draft.parts:
                raise
            await _converse(draft, shrink=_SHRINK)
    except ModelError as error:
        draft.end(Message.Status.FAILED, error.problem)
    except TooLarge:
        draft.end(Message.Status.FAILED, Problem.TOO_LONG)
    except Exception:
        logger.exception("Reply %s failed.", draft.reply.pk)
        draft.end(Message.Status.FAILED, Problem.UNKNOWN)


async def _converse(draft: Draft, *, shrink: float) -> None:
    context = draft.context = await loop.database(contexts.assemble, draft.reply, shrink)
    events = replies.stream(
        context.request,
        context.setup.model,
        run_tool=lambda use: loop.database(context.run_tool, use, draft.parts),
        load=context.files.__getitem__,
        tool_rounds=context.setup.policy.tool_rounds,
    )
    rested_at = 0.0
    async with aclosing(events):
        async for event in events:
            draft.take(event)
            # Reading a stream by the mouthful costs far less than reading it word by word.
            may_rest = draft.parts and time.monotonic() > rested_at + _READ_SECONDS
            if may_rest and queueing.work.is_busy:
                await queueing.work.lull(_REST_SECONDS)
                rested_at = time.monotonic()


async def _show(draft: Draft) -> None:
    while await draft.unshown.wait():
        draft.unshown.clear()
        await _hint(draft)
        await asyncio.sleep(max(1 / _FRAMES_A_SECOND, len(_streams) / _FRAMES_A_SECOND_IN_ALL))


async def _hint(draft: Draft) -> None:
    """It carries all the text so far, so a page that misses one has lost nothing."""
    progress = {"id": draft.reply.pk, "text": draft.text, "activity": draft.activity}
    await broadcast.send(
        broadcast.chat_group(draft.reply.chat_id), {"type": "reply.progress", **progress}
    )


async def _finish(draft: Draft) -> Message | None:
    """If the database stays away, the lease lapses and the sweep ends the reply."""
    for pause in (1, 2, 4, 8, 0):
        try:
            return await loop.database(saving.finish, draft, rank=queueing.Rank.USUAL)
        except DatabaseError:
            logger.warning("Reply %s could not be stored yet.", draft.reply.pk)
            await asyncio.sleep(pause)
    return None


def stop_here(reply_id: int) -> None:
    """Stop the reply at once, if this is the process that writes it."""
    loop.spawn(_stop({reply_id}))


async def _stop(reply_ids: set[int]) -> None:
    for draft, stream in _streams.items():
        if draft.reply.pk in reply_ids and stream.cancel():
            draft.end(Message.Status.STOPPED)


async def save() -> None:
    """Save every reply that this process is writing, and stop those that it should."""
    if drafts := list(_streams):
        await _stop(await loop.database(saving.save, drafts))


async def sweep() -> None:
    """End the replies that a dead process was writing, and start those that waited for them."""
    mine = {draft.reply.pk for draft in _streams}
    for following in await loop.database(saving.end_abandoned, mine):
        start(following)


async def interrupt() -> None:
    """Before the process exits: keep what has been written."""
    while _streams:
        for stream in _streams.values():
            stream.cancel()
        await asyncio.sleep(0.02)
