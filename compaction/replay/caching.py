"""The provider's prompt cache, modelled, and what input costs with it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from compaction.messages import Part, Text, count_part
from compaction.request import Request, Usage

LIFETIME = timedelta(minutes=5)
_LEAST_TOKENS = 512
_LOOK_BACK = 20


@dataclass(frozen=True, slots=True)
class Prices:
    """Dollars for a million input tokens."""

    input: float
    cache_read: float
    cache_write: float

    def of(self, usage: Usage) -> float:
        return (
            usage.input * self.input
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
        ) / 1_000_000


#: List prices of the default models, for where there is no database to ask.
CHAT_PRICES = Prices(input=2, cache_read=0.10, cache_write=2.50)
TIDY_PRICES = Prices(input=0.10, cache_read=0.01, cache_write=0.125)


@dataclass(frozen=True, slots=True)
class Prefix:
    """A request up to and including one block."""

    key: int
    tokens: int
    marked: bool


def prefixes(request: Request, token_ratio: float = 1.0) -> list[Prefix]:
    found, key, tokens = [], 0, 0
    for role, part, marked in _blocks(request):
        key = hash((key, role, part.text if isinstance(part, Text) else repr(part)))
        tokens += _count_text(part) if isinstance(part, Text) else count_part(part)
        found.append(Prefix(key, round(tokens * token_ratio), marked))
    return found


class PromptCache:
    """A request writes at its marks, and reads only what one wrote at most 20 blocks before a mark.

    With no lifetime, the cache is always warm.
    """

    def __init__(self, lifetime: timedelta | None = LIFETIME) -> None:
        self._lifetime = lifetime
        self._used: dict[int, datetime] = {}

    def send(self, request: list[Prefix], at: datetime) -> Usage:
        marks = [n for n, end in enumerate(request) if end.marked and end.tokens >= _LEAST_TOKENS]
        reached = (end for n in marks for end in request[max(0, n - _LOOK_BACK) : n + 1])
        hits = [end for end in reached if self._holds(end, at)]
        read = max((end.tokens for end in hits), default=0)
        cached = request[marks[-1]].tokens if marks else 0
        longest = [end for end in hits if end.tokens == read]
        self._used |= {end.key: at for end in (*longest, *(request[n] for n in marks))}
        return Usage(input=request[-1].tokens - cached, cache_read=read, cache_write=cached - read)

    def _holds(self, prefix: Prefix, now: datetime) -> bool:
        used = self._used.get(prefix.key)
        return used is not None and (self._lifetime is None or now - used < self._lifetime)


def _blocks(request: Request) -> Iterator[tuple[str, Part, bool]]:
    if request.tools:
        tools = [[tool.name, tool.description, tool.schema] for tool in request.tools]
        yield "tools", Text(json.dumps(tools)), request.cache_prefix
    if request.system:
        yield "system", Text(request.system), request.cache_prefix
    for turn in request.turns:
        for block in turn.blocks:
            yield turn.role, block.part, block.cache


# Each request repeats nearly all the blocks of the one before.
_count_text = lru_cache(maxsize=4096)(count_part)
