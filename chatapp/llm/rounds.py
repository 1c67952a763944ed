"""One streamed call to a Messages API server, turned into events."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import suppress

from chatapp.llm import api, fallbacks, wire
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.events import Delta, Event, Spent, Thinking
from chatapp.llm.wire import Json
from compaction.messages import ToolUse

#: The longest wait for the next event.
STALL_SECONDS = 120.0
#: The same while the model thinks, which it may do in silence.
THINKING_SECONDS = 600.0

_THOUGHTS = ("thinking", "redacted_thinking")
_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
# Output is counted only at the end. A reply that never gets there is billed on an estimate.
_CHARACTERS_PER_TOKEN = 3
_ESTIMATE_EVERY = 300


class Round:
    def __init__(self, before: Spent) -> None:
        self.spent = before
        self.stop_reason: str | None = None
        self._before = before
        self._counts: Json = {}
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = {}
        self._written = 0
        self._thinking = False

    async def run(self, body: Json) -> AsyncGenerator[Event]:
        try:
            async with asyncio.timeout(STALL_SECONDS):
                stream = await fallbacks.send(api.open_stream, body, "tools")
            async with stream:
                with api.failures(Problem.CUT):
                    while True:
                        patience = THINKING_SECONDS if self._thinking else STALL_SECONDS
                        async with asyncio.timeout(patience):
                            data = await anext(stream, None)
                        if data is None:
                            break
                        for event in self._take(data):
                            yield event
        except TimeoutError:
            raise ModelError(Problem.STALLED) from None
        if self.stop_reason is None:
            raise ModelError(Problem.CUT, "The stream ended without a stop reason.")

    def content(self) -> list[Json]:
        """What the model wrote, to be sent back. Thinking is signed, and goes as it came."""
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, field), pieces in self._pieces.items():
            if field != "partial_json":
                blocks[index][field] = (blocks[index].get(field) or "") + "".join(pieces)
            else:
                # With broken arguments the tool gets none, and tells the model what it needs.
                with suppress(ValueError):
                    if isinstance(arguments := json.loads("".join(pieces)), dict):
                        blocks[index]["input"] = arguments
        return [b for b in blocks.values() if b["type"] != "text" or b["text"].strip()]

    def tool_uses(self) -> list[ToolUse]:
        return [
            ToolUse(block["id"], block["name"], block["input"])
            for block in self.content()
            if block["type"] == "tool_use"
        ]

    def _take(self, data: Json) -> list[Event]:
        match data.get("type"):
            case "content_block_delta":
                return self._extend(data["index"], data["delta"])
            case "content_block_start":
                block = self._blocks[data["index"]] = data["content_block"]
                self._thinking = block["type"] in _THOUGHTS
                if self._thinking:
                    return [Thinking()]
                return [Delta(block["text"])] if block.get("text") else []
            case "message_start":
                return [self._count(data["message"].get("usage"))]
            case "message_delta":
                self.stop_reason = data["delta"].get("stop_reason") or self.stop_reason
                return [self._count(data.get("usage"))]
        return []

    def _extend(self, index: int, delta: Json) -> list[Event]:
        field = _FIELDS.get(delta["type"])
        if not field or not (piece := delta[field]):
            return []
        self._pieces.setdefault((index, field), []).append(piece)
        events: list[Event] = [Delta(piece)] if field == "text" else []
        if field != "signature":
            before, self._written = self._written, self._written + len(piece)
            if self._written // _ESTIMATE_EVERY > before // _ESTIMATE_EVERY:
                estimate = self._written // _CHARACTERS_PER_TOKEN
                events.append(self._count({"output_tokens": estimate}))
        return events

    def _count(self, counts: Json | None) -> Spent:
        self._counts |= {key: count for key, count in (counts or {}).items() if count is not None}
        usage = wire.usage(self._counts)
        self.spent = Spent(self._before.usage + usage, self._before.first_context or usage.context)
        return self.spent
