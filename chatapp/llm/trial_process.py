"""The process that downloads and runs the trial model: `python -m` this, with the model's name.

It stands apart from the server because loading holds the interpreter's lock for seconds, a
download cannot be interrupted, and a model that is too large takes its process down with it.
Orders come in and notes go out as lines of JSON. It ends when its input does.
"""

import json
import os
import sys
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from chatapp.llm import hub

if TYPE_CHECKING:
    from mistralrs import Runner

_FILES = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer*",
    "chat_template.*",
    "model*.safetensors*",
]


class Host:
    def __init__(self) -> None:
        # Libraries print too, so notes get a descriptor of their own.
        self._notes = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self._speaking = threading.Lock()
        self._runner: Future[Runner] = Future()
        self._wanted: set[int] = set()

    def serve(self, name: str) -> None:
        threading.Thread(target=self._load, args=[name]).start()
        for order in map(json.loads, sys.stdin):
            if "messages" in order:
                self._wanted.add(order["id"])
                threading.Thread(target=self._answer, kwargs=order).start()
            else:
                self._wanted.discard(order["id"])
        os._exit(0)

    def _load(self, name: str) -> None:
        try:
            folder = hub.fetch(name, _FILES, lambda fraction: self._say(loading=fraction))
            self._say(loading=None)
            from mistralrs import ModelDType, Runner, Which

            # On a CPU, 32-bit floats are about three times as fast as the stored 16-bit ones.
            which: Any = Which.Plain(model_id=str(folder), dtype=ModelDType.F32)
            runner = Runner(which, max_seqs=4, prefix_cache_n=4, token_source="none")
        except BaseException as error:  # A panic in Rust is no Exception.
            self._say(error=f"{type(error).__name__}: {error}")
            os._exit(1)
        self._say(ready=True)
        self._runner.set_result(runner)

    def _answer(self, id: int, messages: list[dict[str, str]], max_tokens: int) -> None:
        runner = self._runner.result()
        try:
            if id in self._wanted:
                self._generate(runner, id, messages, max_tokens)
        except BaseException as error:
            self._say(id=id, error=str(error))

    def _generate(
        self, runner: Runner, id: int, messages: list[dict[str, str]], max_tokens: int
    ) -> None:
        from mistralrs import ChatCompletionRequest

        request = ChatCompletionRequest(
            messages=messages,
            model="default",
            max_tokens=max_tokens,
            stream=True,
            # A small model wanders when sampled freely, and loops when not sampled at all.
            temperature=0.3,
            top_p=0.9,
            repetition_penalty=1.1,
            enable_thinking=False,
        )
        chunks: Any = runner.send_chat_completion_request(request)
        for chunk in chunks:
            if id not in self._wanted:
                return  # Dropping the stream stops the model.
            choice = chunk.choices[0]
            if choice.delta.content:
                self._say(id=id, text=choice.delta.content)
            if choice.finish_reason:
                tokens = [chunk.usage.prompt_tokens, chunk.usage.completion_tokens]
                self._say(id=id, finish=choice.finish_reason, tokens=tokens)

    def _say(self, **note: object) -> None:
        with self._speaking:
            self._notes.write(json.dumps(note) + "\n")


if __name__ == "__main__":
    Host().serve(sys.argv[1])
