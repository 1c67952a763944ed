"""A message and its typed parts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from compaction.tokens import count

Role = Literal["user", "assistant"]


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    type: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class File:
    """An attachment. The engine sees its text and its cost, never its bytes."""

    attachment: str
    name: str
    media_type: str
    text: str = ""
    #: What the bytes cost when the model is sent them (images, PDFs); 0 for a text file.
    media_tokens: int = 0
    type: Literal["file"] = "file"


@dataclass(frozen=True, slots=True)
class ToolUse:
    id: str
    name: str
    input: dict[str, Any]
    type: Literal["tool_use"] = "tool_use"


@dataclass(frozen=True, slots=True)
class ToolResult:
    tool_use_id: str
    text: str
    is_error: bool = False
    type: Literal["tool_result"] = "tool_result"


Part = Text | File | ToolUse | ToolResult


@dataclass(frozen=True, slots=True)
class Message:
    """One message of one branch. A reply holds its own tool uses and their results.

    A deleted message, or a reply stopped before its first word, has no parts.
    """

    id: int
    #: Its position on the branch, from 0.
    depth: int
    role: Role
    parts: tuple[Part, ...]
    created_at: datetime
    #: `count_parts(parts)`, kept so that a turn does not count the history again.
    tokens: int

    @property
    def text(self) -> str:
        """What its author wrote, without files or tools."""
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text))


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """The characters `start:end` of the text of one part of a message."""

    message_id: int
    part: int
    start: int
    end: int


def part_text(part: Part) -> str:
    if isinstance(part, ToolUse):
        return part.name + json.dumps(part.input, ensure_ascii=False)
    return part.text


def count_part(part: Part) -> int:
    if isinstance(part, File) and part.media_tokens:
        return part.media_tokens
    return count(part_text(part))


def count_parts(parts: Iterable[Part]) -> int:
    return sum(map(count_part, parts))
