"""A request to a model and its answer, in no provider's format."""

from dataclasses import dataclass
from typing import Any

from compaction.messages import Part, Role


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Block:
    #: A `File` here means "send its bytes"; a file sent as text has become a `Text`.
    part: Part
    #: A hint that everything up to and including this block will be sent again.
    cache: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    role: Role
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    turns: tuple[Turn, ...]
    max_output: int
    tools: tuple[Tool, ...] = ()
    #: A hint that the tools and the system prompt will be sent again.
    cache_prefix: bool = False
    #: The JSON Schema that the answer must follow, if any.
    schema: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def context(self) -> int:
        """The size of the whole request, cached or not."""
        return self.input + self.cache_read + self.cache_write

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.output + other.output,
        )


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    #: Only "end_turn" is a finished answer.
    stop_reason: str | None
    usage: Usage
