"""What a person downloads, as a stream of bytes: one chat, or a ZIP of everything."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.text import slugify

from chatapp.transcript.models import Chat
from chatapp.transfer import exporting, markdown

MEDIA_TYPES = {"md": "text/markdown; charset=utf-8", "json": "application/json"}

_CHUNK = 1 << 16
_UNSAFE = re.compile(r"[^\w.-]+")


def name(chat: Chat) -> str:
    title = slugify(chat.title, allow_unicode=True)[:50].rstrip("-") or "chat"
    return f"{chat.created_at:%Y-%m-%d}-{title}"


def one_chat(chat: Chat, form: str) -> Iterator[bytes]:
    return _chunks(markdown.chat(chat) if form == "md" else exporting.chat(chat, with_files=True))


def everything(owner: User) -> Iterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as packed:
        for path, chunks in _entries(owner):
            entry = zipfile.ZipInfo(path, timezone.localtime().timetuple()[:6])
            entry.external_attr = 0o600 << 16
            if not path.startswith("files/"):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with packed.open(entry, "w") as file:
                for chunk in chunks:
                    file.write(chunk)
                    if len(sink.written) >= _CHUNK:
                        yield sink.take()
    yield sink.take()


def _entries(owner: User) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The oldest chat comes first, so that one which restarted it finds it on import."""
    for chat_id in list(owner.chats.order_by("created_at").values_list("pk", flat=True)):
        if chat := Chat.find(chat_id):
            path = f"chats/{name(chat)}-{chat.pk.hex[:8]}"
            yield f"{path}.md", _chunks(markdown.chat(chat))
            yield f"{path}.json", _chunks(exporting.chat(chat, with_files=False))
    # After the chats, so that on import their old markers do not list these facts.
    yield "account.json", [exporting.account(owner).encode()]
    for attachment in owner.attachments.exclude(chat=None).only("file", "name", "owner"):
        with suppress(FileNotFoundError), attachment.file.open("rb") as file:
            safe = _UNSAFE.sub("-", attachment.name)[-60:]
            yield f"files/{attachment.pk}_{safe}", file.chunks()


def _chunks(pieces: Iterable[str]) -> Iterator[bytes]:
    """A chat that is deleted meanwhile ends early, and what follows it still comes."""
    chunk = bytearray()
    with suppress(Chat.DoesNotExist):
        for piece in pieces:
            chunk += piece.encode()
            if len(chunk) >= _CHUNK:
                yield bytes(chunk)
                chunk.clear()
    yield bytes(chunk)


class _Sink(io.RawIOBase):
    """It cannot seek, so `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: Any) -> int:
        self.written += data
        return len(data)

    def take(self) -> bytes:
        taken, self.written = bytes(self.written), bytearray()
        return taken
