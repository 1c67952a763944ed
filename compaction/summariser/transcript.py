"""Messages as the summariser sees them: as data, without their bulk, in pieces that fit."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from compaction.memory import Fact
from compaction.messages import File, Message, Part, Text, ToolResult, ToolUse
from compaction.policy import Policy
from compaction.quoting import nest, tag
from compaction.redaction import redact
from compaction.tokens import count

_LOG_LINE = re.compile(r"\W*(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d\S*|\W*(?=DEBUG|INFO|WARN|ERROR)")
_NUMBER = re.compile(r"\d+")
_LEAST_RUN = 4
#: A person's message that is only context may run to this many excerpts: facts are read from it.
_USER_EXCERPTS = 8


@dataclass(frozen=True, slots=True)
class Entry:
    message: Message
    text: str
    #: False for a message that is shown only for its facts and as context.
    summarise: bool

    def rendered(self) -> str:
        use = {} if self.summarise else {"use": "context"}
        return tag("message", self.text, n=self.message.depth, by=self.message.role, **use)


def entries(
    messages: Iterable[Message], summarise: range, forgotten: Sequence[Fact], policy: Policy
) -> Iterator[Entry]:
    for message in messages:
        shown = (_show(part, forgotten, policy) for part in message.parts)
        text = "\n".join(shown).strip()
        if message.depth not in summarise:
            excerpts = _USER_EXCERPTS if message.role == "user" else 1
            text = excerpt(text, policy.excerpt_characters * excerpts)
        if text:
            yield Entry(message, text, message.depth in summarise)


def take_piece(waiting: deque[Entry], room: int) -> list[Entry]:
    """Takes the entries that fit in `room` tokens. One that is larger than that is divided."""
    piece: list[Entry] = []
    while waiting:
        entry = waiting[0]
        size = count(entry.rendered()) + 1
        if size <= room:
            piece.append(waiting.popleft())
            room -= size
        elif piece:
            break
        else:
            waiting.popleft()
            waiting.extendleft(reversed(_divide(entry, size // room + 1)))
    return piece


def render(piece: Iterable[Entry]) -> str:
    return enclose("transcript", (entry.rendered() for entry in piece))


def enclose(name: str, tags: Iterable[str]) -> str:
    """Wraps tags whose text is already escaped. Nothing comes of none."""
    body = "\n".join(tags)
    return nest(name, body) if body else ""


def excerpt(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    return f"{text[: characters // 2]}\n[…]\n{text[-characters // 2 :]}"


def collapse(text: str) -> str:
    """Shortens each run of equal lines, or of log lines that differ only in their numbers."""
    kept: list[str] = []
    for _, group in groupby(text.split("\n"), _likeness):
        run = list(group)
        if len(run) >= _LEAST_RUN and run[0].strip():
            run = [run[0], f"[{len(run) - 2} more lines like this]", run[-1]]
        kept += run
    return "\n".join(kept)


def _likeness(line: str) -> str:
    return _NUMBER.sub("0", line) if _LOG_LINE.match(line, 0, 60) else line


def _show(part: Part, forgotten: Sequence[Fact], policy: Policy) -> str:
    # Redaction comes first: half of a forgotten phrase would no longer be recognised.
    def short(text: str) -> str:
        return excerpt(collapse(redact(text, forgotten)), policy.excerpt_characters)

    match part:
        case Text():
            return collapse(redact(part.text, forgotten))
        case File():
            return f"[attached file: {short(part.name)} ({part.media_type})]"
        case ToolUse():
            return f"[tool call: {part.name} {short(json.dumps(part.input, ensure_ascii=False))}]"
        case ToolResult():
            return f"[tool {'error' if part.is_error else 'result'}: {short(part.text)}]"


def _divide(entry: Entry, parts: int) -> list[Entry]:
    text, step = entry.text, len(entry.text) // parts + 1
    cuts = [0]
    while (end := cuts[-1] + step) < len(text):
        breaks = (text.rfind(mark, end - step // 4, end) for mark in ("\n", ". ", "。", " "))
        cuts.append(next((at + 1 for at in breaks if at >= 0), end))
    ends = [*cuts[1:], len(text)]
    return [
        Entry(entry.message, text[a:b], entry.summarise) for a, b in zip(cuts, ends, strict=True)
    ]
