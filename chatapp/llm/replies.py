"""A reply, streamed from whichever model is configured."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from chatapp.llm import catalog, trial, wire
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Delta, Event, Finished, Spent, Used
from chatapp.llm.rounds import Round
from compaction.inputs import Model
from compaction.messages import File, ToolResult, ToolUse
from compaction.request import Request, Usage

RunTool = Callable[[ToolUse], Awaitable[ToolResult]]

_UNFINISHED = ("max_tokens", "model_context_window_exceeded", "pause_turn")


async def stream(
    request: Request, model: Model, *, run_tool: RunTool, load: wire.Load | None, tool_rounds: int
) -> AsyncGenerator[Event]:
    """Ends with `Finished`, or raises `ModelError`. Cancel or close it to stop the model.

    `load` is called in a thread. The model may use tools `tool_rounds` times, then must answer.
    """
    events = (
        trial.stream(request)
        if catalog.is_trial()
        else _converse(await _body(request, model, load), run_tool, tool_rounds)
    )
    answered = False
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Finished):
                yield _finish(event.stop_reason, answered)
            else:
                answered = answered or (isinstance(event, Delta) and not event.text.isspace())
                yield event


async def _body(request: Request, model: Model, load: wire.Load | None) -> wire.Json:
    if any(isinstance(block.part, File) for turn in request.turns for block in turn.blocks):
        return await asyncio.to_thread(wire.to_wire, request, model.name, load)
    return wire.to_wire(request, model.name)


async def _converse(body: wire.Json, run_tool: RunTool, tool_rounds: int) -> AsyncGenerator[Event]:
    """Thinking is signed over all that came before it, so the body only ever grows."""
    spent = Spent(Usage(), 0)
    for rounds_left in range(tool_rounds, -1, -1):
        if not rounds_left and "tools" in body:
            body["tool_choice"] = {"type": "none"}
        round = Round(spent)
        async with aclosing(round.run(body)) as events:
            async for event in events:
                yield event
        uses = round.tool_uses() if round.stop_reason == "tool_use" and rounds_left else []
        if not uses:
            break
        results = []
        for use in uses:
            result = await run_tool(use)
            results.append(wire.content(result))
            yield Used(use, result)
        body["messages"] += [
            {"role": "assistant", "content": round.content()},
            {"role": "user", "content": results},
        ]
        spent = round.spent
    yield Finished(round.stop_reason or "")


def _finish(stop_reason: str, answered: bool) -> Finished:
    if stop_reason == "refusal":
        raise ModelError(Problem.REFUSAL)
    if not answered:
        raise ModelError(Problem.EMPTY, f"It stopped at {stop_reason}.")
    return Finished("max_tokens" if stop_reason in _UNFINISHED else "end_turn")
