"""Sending a `Reply`, as a stream of events or as one message."""

import asyncio
import json
import re
import time
import uuid

from compaction.tokens import count
from tests.loopback import rules
from tests.loopback.script import Cut, End, Fail, Hold, Think, Use

_WORD = re.compile(r"\s*\S+|\s+")


class Playback:
    def __init__(self, connection, request, options):
        self._connection, self._request, self._options = connection, request, options
        self._streaming = bool(request.body.get("stream"))
        self._content = []
        self._open = False

    async def play(self, reply):
        if self._streaming:
            self._connection.begin_events()
        self._event("message_start", message=self._message(None))
        for step in reply.steps:
            match step:
                case str():
                    await self._write(step)
                case Think():
                    self._think(step)
                case Use():
                    self._use(step)
                case Hold():
                    await self._connection.hold(step)
                case Cut():
                    return self._connection.close()
                case Fail() if not self._streaming:
                    return self._connection.send(step.status, step.body, step.headers)
                case Fail():
                    self._connection.event(step.body)
                    return self._connection.end_events()
                case End():
                    return self._end(None)
        self._stop_block()
        self._count_output()
        usage = {"output_tokens": self._request.usage["output_tokens"]}
        self._event("message_delta", delta={"stop_reason": reply.stop_reason}, usage=usage)
        self._event("message_stop")
        self._end(reply.stop_reason)

    async def _write(self, text):
        if not self._content or self._content[-1]["type"] != "text":
            self._start_block(type="text", text="")
        self._content[-1]["text"] += text
        if not self._streaming:
            return
        pace, began = self._options.tokens_per_second, time.monotonic()
        for sent, word in enumerate(_WORD.findall(text)):
            if pace and sent:
                await asyncio.sleep(began + sent / pace - time.monotonic())
            self._delta(type="text_delta", text=word)

    def _think(self, step):
        signature = rules.signature(self._request.body, step.text)
        self._start_block(type="thinking", thinking="", signature="")
        self._delta(type="thinking_delta", thinking=step.text)
        self._delta(type="signature_delta", signature=signature)
        self._content[-1] |= {"thinking": step.text, "signature": signature}

    def _use(self, step):
        self._start_block(type="tool_use", id=f"toolu_{uuid.uuid4().hex}", name=step.name, input={})
        arguments = json.dumps(step.input)
        for piece in ("", arguments[:5], arguments[5:]):
            self._delta(type="input_json_delta", partial_json=piece)
        self._content[-1]["input"] = step.input

    def _start_block(self, **block):
        self._stop_block()
        self._event("content_block_start", index=len(self._content), content_block=block)
        self._content.append(block)
        self._open = True

    def _stop_block(self):
        if self._open:
            self._event("content_block_stop", index=len(self._content) - 1)
        self._open = False

    def _delta(self, **delta):
        self._event("content_block_delta", index=len(self._content) - 1, delta=delta)

    def _event(self, kind, **fields):
        if self._streaming:
            self._connection.event({"type": kind, **fields})

    def _count_output(self):
        written = (
            block.get("text") or block.get("thinking") or json.dumps(block.get("input", ""))
            for block in self._content
        )
        tokens = round(sum(map(count, written)) * self._options.token_ratio)
        self._request.usage["output_tokens"] = max(tokens, 1)

    def _end(self, stop_reason):
        if self._streaming:
            self._connection.end_events()
        else:
            self._connection.send(200, self._message(stop_reason))

    def _message(self, stop_reason):
        return {
            "id": "msg_loopback",
            "type": "message",
            "role": "assistant",
            "model": self._request.model,
            "content": self._content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {"output_tokens": 1} | self._request.usage,
        }
