"""A whole answer at once, for background work such as summaries and titles."""

import asyncio
from dataclasses import replace
from uuid import UUID

from chatapp.llm import api, background, catalog, fallbacks, ledger, trial, wire
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Delta, Finished, Spent
from compaction.inputs import Model
from compaction.request import Completion, Request, Usage

DEADLINE_SECONDS = 180.0
_THINKING_ROOM = 4000


def complete(
    request: Request,
    model_name: str,
    *,
    purpose: str,
    user_id: int | None = None,
    chat_id: UUID | None = None,
    deadline: float | None = None,
) -> Completion:
    """Whatever its stop reason, the answer is entered in the ledger. Raises `ModelError`."""
    model = catalog.model(model_name)
    # A server that does not vouch for structured output may silently ignore it.
    if request.schema and not catalog.supports(model.name, "structured_outputs"):
        instruction = fallbacks.schema_instruction(request.schema)
        request = replace(request, system=f"{request.system}\n\n{instruction}".strip())
    call = _ask_trial(request) if catalog.is_trial() else _ask_server(_body(request, model))
    try:
        answer = background.submit(asyncio.wait_for(call, deadline or DEADLINE_SECONDS)).result()
    except TimeoutError:
        raise ModelError(Problem.STALLED) from None
    ledger.record(model.name, answer.usage, purpose=purpose, user_id=user_id, chat_id=chat_id)
    return replace(answer, text=fallbacks.bare_json(answer.text)) if request.schema else answer


def _body(request: Request, model: Model) -> wire.Json:
    """Thinking counts toward `max_tokens`, so it is turned off or given room of its own."""
    body = wire.to_wire(request, model.name)
    if model.thinks and catalog.supports(model.name, "thinking", "types", "disabled"):
        body["thinking"] = {"type": "disabled"}
    elif model.thinks:
        body["max_tokens"] += _THINKING_ROOM
    body["max_tokens"] = min(body["max_tokens"], model.max_output)
    return body


async def _ask_server(body: wire.Json) -> Completion:
    message = await fallbacks.send(api.create, body, "output_config")
    text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
    return Completion(text, message.get("stop_reason"), wire.usage(message.get("usage") or {}))


async def _ask_trial(request: Request) -> Completion:
    text, stop_reason, usage = "", None, Usage()
    async for event in trial.stream(request):
        match event:
            case Delta():
                text += event.text
            case Spent():
                usage = event.usage
            case Finished():
                stop_reason = event.stop_reason
    return Completion(text, stop_reason, usage)
