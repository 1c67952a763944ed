"""Short ways to put a request to the configured model."""

import time
from contextlib import aclosing

from chatapp.llm import background, catalog, replies
from chatapp.llm.events import Delta, Spent
from compaction.messages import Text, ToolResult
from compaction.request import Block, Request, Tool, Turn

SEARCH = Tool("search_history", "Search.", {"type": "object", "properties": {}})


def turn(role, *parts, cache=False):
    parts = [Text(part) if isinstance(part, str) else part for part in parts]
    return Turn(role, tuple(Block(part, cache and part is parts[-1]) for part in parts))


def request(*turns, system="", max_output=100, **fields):
    turns = [turn("user", each) if isinstance(each, str) else each for each in turns or ["Hello"]]
    return Request(system, tuple(turns), max_output, **fields)


async def echo_tool(use):
    return ToolResult(use.id, f"Found {use.input}")


def start(asked=None, *, into, tool_rounds=3, load=None):
    """Begin a reply, whose events go into a list. Cancel the future to stop it."""
    stream = replies.stream(
        asked or request(), catalog.model(), run_tool=echo_tool, load=load, tool_rounds=tool_rounds
    )

    async def collect():
        async with aclosing(stream):
            async for event in stream:
                into.append(event)

    return background.submit(collect())


def reply(asked=None, **options):
    events = []
    start(asked, into=events, **options).result()
    return events


def text(events):
    return "".join(event.text for event in events if isinstance(event, Delta))


def spent(events):
    return [event for event in events if isinstance(event, Spent)][-1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
