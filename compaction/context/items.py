"""The bulky things in a chat: what kind each is, its handle, and the stand-in sent for it."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

from compaction.memory import Fact
from compaction.messages import File, Message, Text, ToolResult, ToolUse, count_part, part_text
from compaction.quoting import escape, tag
from compaction.redaction import redact, redact_slice

_HANDLE = re.compile(r"(\d{1,18}):(\d{1,6})", re.ASCII)
_FENCE = re.compile(r"^[ \t]{0,8}(`{3,}|~{3,})([^\n`]*)$", re.MULTILINE)
_LOG_LINE = re.compile(
    r"^.{0,40}?(?:\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
    r'|^\s{1,8}(?:at \S+\(|File ")',
    re.MULTILINE,
)
_LOG_SAMPLE = 4_000
_LEAST_LOG_LINES = 5
_HEAD_SHARE = 0.6
_MASK_CHARACTERS = 160


class Kind(StrEnum):
    """In the order in which they are masked."""

    SEARCH = "search results"
    LOG = "output"
    FILE = "file"
    CODE = "code"


def handle(message_id: int, part: int) -> str:
    return f"{message_id}:{part}"


def parse_handle(text: str) -> tuple[int, int] | None:
    found = _HANDLE.fullmatch(text.strip())
    return (int(found[1]), int(found[2])) if found else None


def part_tokens(message: Message) -> list[int]:
    """`count_part` of each part. The longest is not counted: it is the rest of the cached total."""
    parts = message.parts
    if len(parts) < 2:
        return [message.tokens] * len(parts)
    longest = max(range(len(parts)), key=lambda at: len(part_text(parts[at])))
    tokens = [0 if at == longest else count_part(part) for at, part in enumerate(parts)]
    tokens[longest] = max(0, message.tokens - sum(tokens))
    return tokens


def kind_of(message: Message, number: int) -> Kind | None:
    """None for talk, which is never masked."""
    match message.parts[number]:
        case ToolResult(tool_use_id=use_id):
            names = (p.name for p in message.parts if isinstance(p, ToolUse) and p.id == use_id)
            return Kind.SEARCH if "search" in next(names, "").lower() else Kind.LOG
        case File(name=name, text=text):
            return Kind.LOG if name.lower().endswith(".log") or _is_log(text) else Kind.FILE
        case Text(text=text) if message.role == "user" and _is_log(text):
            return Kind.LOG
        case Text(text=text):
            return Kind.CODE if any(code_blocks(text)) else None
        case ToolUse():
            return Kind.CODE


def code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each fenced block, fences included. An open one runs to the end."""
    if "```" not in text and "~~~" not in text:
        return
    opener = None
    for fence in _FENCE.finditer(text):
        if opener is None:
            opener = fence
        elif fence[1].startswith(opener[1]) and not fence[2].strip():
            yield opener.start(), fence.end()
            opener = None
    if opener:
        yield opener.start(), len(text)


def stand_in(
    message: Message,
    number: int,
    characters: int,
    forgotten: Sequence[Fact],
    within: tuple[int, int] | None = None,
) -> str:
    """A description and a handle, round the head and tail of a part or of a stretch `within` it."""
    part = message.parts[number]
    text = part_text(part)
    start, end = within or (0, len(text))
    about = redact(part.name, forgotten) if isinstance(part, File) else kind_of(message, number)
    if end - start <= characters:
        body = redact_slice(text, start, end, forgotten)
    else:
        head = int(characters * _HEAD_SHARE)
        ends = ((start, start + head), (end - characters + head, end))
        body = "\n[…]\n".join(redact_slice(text, *stretch, forgotten) for stretch in ends)
    size = f"{end - start} characters" if text else "no text"
    what = f"{about or 'text'}, {size}"
    return tag("shortened", body, what=what, handle=handle(message.id, number))


def mask(message: Message, number: int, forgotten: Sequence[Fact]) -> str:
    """The shortest stand-in. Of a text with code only the code goes: the rest says what it is."""
    part = message.parts[number]
    if not isinstance(part, Text) or kind_of(message, number) != Kind.CODE:
        return stand_in(message, number, _MASK_CHARACTERS, forgotten)
    written, at = [], 0
    for start, end in code_blocks(part.text):
        if end - start > 2 * _MASK_CHARACTERS:
            written.append(escape(redact_slice(part.text, at, start, forgotten)))
            written.append(stand_in(message, number, _MASK_CHARACTERS, forgotten, (start, end)))
            at = end
    return "".join([*written, escape(redact(part.text[at:], forgotten))])


def _is_log(text: str) -> bool:
    sample = text[:_LOG_SAMPLE]
    lines = sample.count("\n")
    return lines >= _LEAST_LOG_LINES and len(_LOG_LINE.findall(sample)) * 2 > lines
