"""The tests' loopback model as a process that can be adjusted, and that speaks OpenAI's API too."""

import json
import random
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import httpx2
import uvloop

from compaction.tokens import encoding
from tests import summaries
from tests.loopback import Loopback, improvise
from tests.loopback.connection import Connection
from tests.loopback.playback import Playback
from tests.loopback.recording import Recorded
from tests.loopback.script import Hold, Reply
from tests.processes import ROOT
from tests.services import Process, free_port

NAME = "loopback"


@dataclass
class Manner:
    """A reply's first and last word are given, so that whoever waits for them can know them."""

    first_word: str = "Gladly"
    last_word: str = "Finished"
    reply_tokens: int = 60
    #: What stands between them, in place of that many improvised words.
    text: str = ""
    tokens_per_second: float = 0
    summary_delay: float = 5


class Model(Process):
    def __init__(self, log: Path) -> None:
        port = free_port()
        super().__init__([sys.executable, "-m", __name__, port], log, cwd=ROOT)
        self.url = f"http://127.0.0.1:{port}"
        self._client = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)

    def is_ready(self) -> bool:
        with suppress(httpx2.ConnectError):
            return self.summaries() == 0
        return False

    def behave(self, manner: Manner) -> None:
        self._client.post("/manner", json=asdict(manner)).raise_for_status()

    def summaries(self) -> int:
        """How many have been asked for."""
        return int(self._client.get("/summaries").json())


class _Server(Loopback):
    manner = Manner()
    asked_for_summaries = 0

    async def _route(
        self, connection: Connection, method: str, target: str, headers: Any, body: bytes
    ) -> None:
        match target:
            case "/manner":
                self.manner = Manner(**json.loads(body))
                self.options.tokens_per_second = self.manner.tokens_per_second
                connection.send(200, {})
            case "/summaries":
                connection.send(200, self.asked_for_summaries)
            case "/openai/models":
                connection.send(200, {"data": [{"id": NAME, "object": "model"}]})
            case "/openai/chat/completions":
                request = Recorded(json.loads(body))
                await _Completion(connection, request, self.options).play(self._complete(request))
            case "/ollama/api/tags" | "/ollama/api/ps":
                connection.send(200, {"models": []})
            case _:
                await super()._route(connection, method, target, headers, body)

    def _answer(self, request: Recorded) -> Reply:
        if request.kind == "chat":
            return self._chat(request)
        answer = improvise.answer(request, self.options)
        return self._summary(answer) if summaries.is_summary_request(request.body) else answer

    def _complete(self, request: Recorded) -> Reply:
        """Open WebUI also asks for titles, tags and follow-up questions. One answer suits all."""
        if request.kind == "chat":
            return self._chat(request)
        if "will be compacted" in request.last[:200]:
            return self._summary(Reply(improvise.markdown(random.Random(0), 150)))
        return Reply(json.dumps({"title": "A chat", "tags": ["General"], "follow_ups": []}))

    def _chat(self, request: Recorded) -> Reply:
        manner = self.manner
        chance = random.Random(f"{manner.first_word} {request.last[-40:]}")
        text = manner.text or improvise.markdown(chance, manner.reply_tokens)
        return Reply(f"{manner.first_word} {text}\n\n{manner.last_word}")

    def _summary(self, answer: Reply) -> Reply:
        self.asked_for_summaries += 1
        return Reply(Hold(self.manner.summary_delay), *answer.steps)


class _Completion(Playback):
    """The same words at the same pace, in the chunks of OpenAI's Chat Completions."""

    def _event(self, kind: str, **fields: Any) -> None:
        if self._streaming and kind == "content_block_delta":
            self._chunk({"content": fields["delta"]["text"]}, None)
        elif self._streaming and kind == "message_stop":
            self._chunk({}, "stop")
            self._data("[DONE]")

    def _chunk(self, delta: dict[str, str], reason: str | None) -> None:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        self._data(json.dumps({"object": "chat.completion.chunk", "choices": [choice]}))

    def _data(self, data: str) -> None:
        event = f"data: {data}\n\n".encode()
        self._connection._write(b"%x\r\n%b\r\n" % (len(event), event))

    def _message(self, stop_reason: str | None) -> dict[str, Any]:
        message = {"role": "assistant", "content": "".join(b["text"] for b in self._content)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {"object": "chat.completion", "model": NAME, "choices": [choice]}


if __name__ == "__main__":
    encoding()
    uvloop.run(_Server(int(sys.argv[1]), record=False).serve(lambda: None))
