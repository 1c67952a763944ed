"""An installed Open WebUI, with its compaction on, and with nothing to call but the loopback."""

import json
import os
import subprocess
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from playwright.sync_api import BrowserContext
from websockets.asyncio.client import connect

from benchmarks.speed import load
from benchmarks.speed.model import NAME, Model
from benchmarks.speed.product import Line, Product
from compaction.chatfile import Chat
from compaction.policy import Policy
from tests.services import Process, free_port

_OPENAI_URLS = """
    OPENAI_API_BASE_URL OPENAI_API_BASE_URLS RAG_OPENAI_API_BASE_URL IMAGES_OPENAI_API_BASE_URL
    IMAGES_EDIT_OPENAI_API_BASE_URL AUDIO_STT_OPENAI_API_BASE_URL AUDIO_TTS_OPENAI_API_BASE_URL
    AUDIO_REALTIME_OPENAI_API_BASE_URL RAG_AZURE_OPENAI_BASE_URL
"""
_OLLAMA_URLS = "OLLAMA_BASE_URL OLLAMA_BASE_URLS OLLAMA_API_BASE_URL RAG_OLLAMA_BASE_URL"
# The proxies catch whatever these lists miss.
_OTHER_URLS = """
    GEMINI_API_BASE_URL IMAGES_GEMINI_API_BASE_URL IMAGES_EDIT_GEMINI_API_BASE_URL
    AUTOMATIC1111_BASE_URL COMFYUI_BASE_URL IMAGES_EDIT_COMFYUI_BASE_URL ELEVENLABS_API_BASE_URL
    AUDIO_STT_AZURE_BASE_URL AUDIO_TTS_AZURE_SPEECH_BASE_URL AUDIO_STT_MISTRAL_API_BASE_URL
    AUDIO_TTS_MISTRAL_API_BASE_URL MISTRAL_OCR_API_BASE_URL PADDLEOCR_VL_BASE_URL MINERU_API_URL
    DATALAB_MARKER_API_BASE_URL DOCLING_SERVER_URL TIKA_SERVER_URL RAG_EXTERNAL_RERANKER_URL
    HF_ENDPOINT OTEL_EXPORTER_OTLP_ENDPOINT http_proxy https_proxy
"""
_SETTINGS = {
    "OFFLINE_MODE": "true",
    "HF_HUB_OFFLINE": "1",
    "ENABLE_VERSION_UPDATE_CHECK": "false",
    "ENABLE_OTEL": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "DO_NOT_TRACK": "true",
    "SCARF_NO_ANALYTICS": "true",
    "no_proxy": "127.0.0.1",
    # Or prepared data would bring back the addresses of an earlier run.
    "ENABLE_PERSISTENT_CONFIG": "false",
    "RAG_EMBEDDING_ENGINE": "openai",
    "OPENAI_API_KEY": "sk-loopback",
    "ENABLE_CONTEXT_COMPACTION": "true",
    "DEFAULT_MODELS": NAME,
    "BYPASS_MODEL_ACCESS_CONTROL": "true",
    "WEBUI_SECRET_KEY": "a secret for a benchmark on this machine",
    "JWT_EXPIRES_IN": "520w",
}


class OpenWebUI(Product):
    name = "Open WebUI"
    box = "#chat-input"
    blank = "/health"

    def __init__(self, command: Path, model: Model, folder: Path, logs: Path, *, scaled: bool):
        super().__init__(model, folder, logs, scaled=scaled)
        self.command = command

    def install(self) -> None:
        self.port = free_port()
        command = [self.command, "serve", "--host", "127.0.0.1", "--port", self.port]
        self.processes = [Process(command, self.log, env=self._environment(), cwd=self.folder)]

    def _environment(self) -> dict[str, str]:
        """It inherits no variable but the PATH."""
        places = {_OPENAI_URLS: "/openai", _OLLAMA_URLS: "/ollama", _OTHER_URLS: ""}
        urls = {name: self.model.url + at for names, at in places.items() for name in names.split()}
        home = {"HOME": str(self.folder), "DATA_DIR": str(self.folder), "PATH": os.environ["PATH"]}
        if self.postgres and self.redis:
            urls["DATABASE_URL"] = self.postgres.url.replace("://", "+psycopg://")
            urls["REDIS_URL"] = self.redis.url
        return _SETTINGS | urls | home

    def version(self) -> str:
        ask = "from importlib.metadata import version; print(version('open-webui'))"
        return subprocess.check_output([self.command.with_name("python"), "-c", ask], text=True)

    def headers(self, secret: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {secret}"} if secret else {}

    def _call(self, secret: str, path: str, body: object = None) -> Any:
        with self.client(secret) as client:
            answer = client.request("GET" if body is None else "POST", f"/api/v1/{path}", json=body)
        return answer.raise_for_status().json()

    def add_people(self, number: int) -> list[str]:
        def person(at: int) -> dict[str, str]:
            name = f"person{at}"
            return {"name": name, "email": f"{name}@example.com", "password": name, "role": "user"}

        admin = self._call("", "auths/signup", person(0))["token"]
        # Its release notes would cover an administrator's page.
        self._call(admin, "users/user/settings/update", {"ui": {"showChangelog": False}})
        others = (self._call(admin, "auths/add", person(at))["token"] for at in range(1, number))
        return [admin, *others]

    def import_chats(self, chats: dict[str, Sequence[Chat]]) -> list[str]:
        return [
            f"/c/{stored['id']}"
            for secret, owned in chats.items()
            for stored in self._call(secret, "chats/import", {"chats": list(map(_export, owned))})
        ]

    def sign_in(self, context: BrowserContext, secret: str) -> None:
        context.add_init_script(f"localStorage.token = {json.dumps(secret)}")
        context.add_cookies([{"name": "token", "value": secret, "url": self.url}])

    @asynccontextmanager
    async def line(self, secret: str, path: str) -> AsyncIterator[Line]:
        """As its page does: a Socket.IO connection, and a POST that names it."""
        chat_id = path.removeprefix("/c/")
        parent = self._call(secret, f"chats/{chat_id}")["chat"]["history"]["currentId"]
        headers = self.headers(secret) | {"Content-Type": "application/json"}
        address = f"ws://127.0.0.1:{self.port}/ws/socket.io/?EIO=4&transport=websocket"

        async def receive() -> str:
            while (frame := await socket.recv(decode=True)) == "2":
                await socket.send("3")
            return frame

        async def send(question: str) -> None:
            body = _completion(question, parent) | {"chat_id": chat_id, "session_id": session}
            await load.post(self.port, "/api/chat/completions", headers, json.dumps(body))

        async with connect(address, **load.SOCKET) as socket:
            await receive()
            await socket.send("40" + json.dumps({"token": secret}))
            session = json.loads((await receive()).removeprefix("40"))["sid"]
            await socket.send("421" + json.dumps(["user-join", {"auth": {"token": secret}}]))
            while not (await receive()).startswith("431"):
                pass
            yield Line(send, receive)

    @contextmanager
    def tidying_early(self, secret: str) -> Iterator[None]:
        usual, policy = self._call(secret, "chats/config"), Policy()
        early = {"CONTEXT_COMPACTION_TOKEN_THRESHOLD": round(policy.budget * policy.soft_threshold)}
        self._call(secret, "chats/config", usual | early)
        try:
            yield
        finally:
            self._call(secret, "chats/config", usual)


def _export(chat: Chat) -> dict[str, Any]:
    ids = [str(uuid4()) for _ in chat.messages]
    messages = [
        {
            "id": ids[at],
            "parentId": ids[at - 1] if at else None,
            "childrenIds": ids[at + 1 : at + 2],
            "role": said.role,
            "content": said.content,
            "timestamp": int(said.created_at.timestamp()) if said.created_at else 0,
            **({"models": [NAME]} if said.role == "user" else {"model": NAME, "done": True}),
        }
        for at, said in enumerate(chat.messages)
    ]
    history = {"messages": dict(zip(ids, messages, strict=True)), "currentId": ids[-1]}
    return {"chat": {"title": chat.title, "models": [NAME], "history": history}}


def _completion(question: str, parent: str) -> dict[str, Any]:
    reply = str(uuid4())
    asked = {
        "id": str(uuid4()),
        "parentId": parent,
        "childrenIds": [reply],
        "role": "user",
        "content": question,
        "timestamp": int(time.time()),
        "models": [NAME],
    }
    return {
        "model": NAME,
        "stream": True,
        "id": reply,
        "parent_id": parent,
        "user_message": asked,
        "background_tasks": {"follow_up_generation": True},
    }
