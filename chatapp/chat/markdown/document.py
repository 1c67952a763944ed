"""A whole reply as HTML, remembered so that reopening a chat parses nothing."""

import sys
import threading
from collections import OrderedDict
from hashlib import sha256

from django.utils.safestring import SafeString
from django.utils.translation import get_language

from .limits import RENDER_SECONDS, Budget, TooComplex
from .markup import plain, to_html
from .parser import parse

CACHE_BYTES = 16 * 2**20
_ENTRY_BYTES = 200  # The key, and its place in the dictionary.


class Cache:
    """Least recently used first out, bounded by size because replies differ a thousandfold."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[bytes, SafeString] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: bytes) -> SafeString | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def add(self, key: bytes, html: SafeString) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = html
                self._room -= sys.getsizeof(html) + _ENTRY_BYTES
            while self._room < 0:
                _, oldest = self._entries.popitem(last=False)
                self._room += sys.getsizeof(oldest) + _ENTRY_BYTES


_CACHE = Cache(CACHE_BYTES)


def render(text: str) -> SafeString:
    """Sanitised HTML for the inside of a `.prose` element. It blocks: keep it off the loop."""
    key = sha256(f"{get_language()}\n{text}".encode()).digest()
    html = _CACHE.get(key)
    if html is None:
        html = SafeString(_convert(text))
        _CACHE.add(key, html)
    return html


def _convert(text: str) -> str:
    budget = Budget(RENDER_SECONDS)
    try:
        return to_html(parse(text, budget), budget)
    except TooComplex:
        return plain(text)
