import asyncio
import json
import random
import threading
import time
from collections import deque
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from tests.loopback import improvise, rules
from tests.loopback.cache import PromptCache
from tests.loopback.connection import Connection
from tests.loopback.options import Options
from tests.loopback.playback import Playback
from tests.loopback.recording import Recorded
from tests.loopback.script import Fail, Reply

_LARGEST_REQUEST = 32 * 1024 * 1024


class Loopback:
    """As a context manager it serves from a thread. Keywords are those of `Options`."""

    def __init__(self, port=0, **options):
        self.port = port
        self._connections = {}
        self.reset(**options)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def reset(self, **options):
        self.options = Options(**options)
        self.cache = PromptCache()
        self.requests = []
        #: The rules that requests broke. A prompt that is too long is not among them.
        self.violations = []
        self._scripts = {"chat": deque(), "summary": deque(), "title": deque()}
        self._responder = lambda request: None
        self._chance = random.Random(self.options.seed)

    def script(self, *answers, to="chat"):
        """Queue answers: each a string, a `Reply`, a `Fail` or a function of the request."""
        self._scripts[to].extend(answers)

    def respond(self, responder):
        """Answer by a function once the queue is empty. It returns None for the usual answer."""
        self._responder = responder

    @property
    def chats(self):
        return self._of_kind("chat")

    @property
    def summaries(self):
        return self._of_kind("summary")

    @property
    def titles(self):
        return self._of_kind("title")

    def wait_for(self, number=1, kind="chat", timeout=30):
        """That request of its kind, counting from 1."""
        until = time.monotonic() + timeout
        while len(self._of_kind(kind)) < number:
            assert time.monotonic() < until, f"No {kind} request number {number} came."
            time.sleep(0.01)
        return self._of_kind(kind)[number - 1]

    def hang_up(self):
        """Cut every answer that is still being sent."""
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self.serve(ready.set)], name="loopback", daemon=True
        )
        self._thread.start()
        assert ready.wait(30), "The loopback server did not start."
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def serve(self, on_ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", self.port, backlog=2048)
        self.port = server.sockets[0].getsockname()[1]
        on_ready()
        await self._stop.wait()
        server.close()

    def _of_kind(self, kind):
        return [request for request in self.requests if request.kind == kind]

    async def _hang_up(self):
        for connection, busy in self._connections.items():
            if busy:
                connection.close()

    async def _converse(self, reader, writer):
        connection = Connection(reader, writer)
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
                while not writer.is_closing():
                    self._connections[connection] = False
                    request = await connection.read()
                    self._connections[connection] = True
                    await self._route(connection, *request)
        finally:
            self._connections.pop(connection, None)
            connection.close()

    async def _route(self, connection, method, target, headers, body):
        path = unquote(urlsplit(target).path)
        if self.options.key and headers.get("authorization") != f"Bearer {self.options.key}":
            answer = Fail("key")
        elif len(body) > _LARGEST_REQUEST:
            answer = Fail("too_large")
        elif (method, path) == ("POST", "/v1/messages"):
            request = Recorded(json.loads(body), headers)
            answer = self._refusal(request) or self._answer(request)
            if self.options.record:
                self.requests.append(request)
        else:
            answer = self._models(path)
        match answer:
            case Fail():
                connection.send(answer.status, answer.body, answer.headers)
            case dict():
                connection.send(200, answer)
            case _:
                try:
                    await Playback(connection, request, self.options).play(answer)
                except ConnectionError:
                    request.dropped.set()
                    raise

    def _refusal(self, request):
        options = self.options
        if rule := rules.broken(request.body, options.max_output):
            self.violations.append(rule)
            return Fail("bad_request", rule)
        if request.model not in options.models:
            return Fail("not_found", f"model: {request.model}")
        for feature in request.body.keys() & options.lacks:
            return Fail("bad_request", f"This server does not support {feature}.")
        request.usage = self.cache.use(request.body, options.token_ratio)
        if request.tokens > options.window:
            sizes = f"{request.tokens} tokens > {options.window} maximum"
            return Fail("too_long", f"prompt is too long: {sizes}")
        return None

    def _answer(self, request):
        queue = self._scripts[request.kind]
        answer = queue.popleft() if queue else self._responder
        if callable(answer):
            answer = answer(request)
        if answer is not None:
            return Reply(answer) if isinstance(answer, str) else answer
        if self._chance.random() < self.options.fault_rate:
            return improvise.fault(self._chance, self.options)
        return improvise.answer(request, self.options)

    def _models(self, path):
        listing = [self._describe(name) for name in self.options.models]
        pages = {f"/v1/models/{model['id']}": model for model in listing}
        pages["/v1/models"] = {"data": listing, "has_more": False}
        if path not in pages or "models" in self.options.lacks:
            return Fail("not_found")
        return pages[path]

    def _describe(self, name):
        thinking_types = {"disabled": {"supported": not rules.always_thinks(name)}}
        return {
            "type": "model",
            "id": name,
            "display_name": name,
            "created_at": "2026-01-01T00:00:00Z",
            "lifecycle": "active",
            "max_input_tokens": self.options.window,
            "max_tokens": self.options.max_output,
            "capabilities": {
                "image_input": {"supported": True},
                "pdf_input": {"supported": True},
                "structured_outputs": {"supported": "output_config" not in self.options.lacks},
                "thinking": {"supported": True, "types": thinking_types},
            },
        }
