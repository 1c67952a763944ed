"""Turning a chat's text into blocks that are safe to send, each with its cost."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from compaction.budget import limits
from compaction.context import items
from compaction.inputs import Setup, Snapshot
from compaction.memory import Fact, Mask
from compaction.messages import (
    File,
    Message,
    Part,
    Role,
    Span,
    Text,
    ToolResult,
    ToolUse,
    count_part,
    part_text,
)
from compaction.quoting import escape, one_line, tag
from compaction.redaction import redact, redact_slice
from compaction.tokens import count

PartName = Literal["tools", "pinned", "facts", "summary", "recall", "recent"]
#: The form of each masked part, by message id and part number.
Forms = Mapping[int, Mapping[int, str]]

# Covers whatever joins one block to the next.
_BLOCK_TOKENS = 2
_TOOL_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


class Piece(NamedTuple):
    """One block of a request."""

    name: PartName
    role: Role
    part: Part
    #: In the model's tokens.
    tokens: int
    #: Whether it is a file or a tool's output.
    bulk: bool = False
    #: Whether it goes under the allowance for documents.
    document: bool = False


def total(pieces: Iterable[Piece]) -> int:
    return sum(piece.tokens for piece in pieces)


def forms_of(masks: Iterable[Mask]) -> Forms:
    forms: dict[int, dict[int, str]] = {}
    for mask in masks:
        forms.setdefault(mask.message_id, {})[mask.part] = mask.form
    return forms


class Writer:
    """Everything that a request quotes passes through here, to be redacted and escaped.

    One serves one request, and remembers what it wrote while a fit tries layouts.
    """

    def __init__(
        self, setup: Setup, snapshot: Snapshot | None = None, *, tools: bool = False
    ) -> None:
        self.setup = setup
        self.limits = limits(setup)
        self.tools = tools
        self.forgotten = snapshot.forgotten if snapshot else ()
        self._history = snapshot.history if snapshot else None
        self._as_typed = _written_since_forgetting(snapshot) if snapshot else None
        self._sources: dict[int, Message | None] = {}
        self._written: dict[tuple[object, ...], list[Piece]] = {}
        self._document = min(setup.policy.offload_tokens, self.limits.budget) / setup.token_ratio

    def cost(self, counted: int) -> int:
        """What a block costs, in the model's tokens."""
        return math.ceil((counted + _BLOCK_TOKENS) * self.setup.token_ratio)

    def block(self, name: PartName, written: str) -> Piece:
        """A block of the user's turn, from text that is redacted and escaped already."""
        return Piece(name, "user", Text(written), self.cost(count(written)))

    def line(self, text: str) -> str:
        return one_line(redact(text, self.forgotten))

    def excerpt(self, message: Message, span: Span) -> str:
        text = part_text(message.parts[span.part])
        return redact_slice(text, span.start, span.end, self.forgotten)

    def sources(self, spans: Sequence[Span]) -> list[tuple[Span, Message]]:
        """Each span with its message, less those whose message has been deleted."""
        if missing := {span.message_id for span in spans} - self._sources.keys():
            self._sources |= dict.fromkeys(missing)
            self._sources |= self._history.get(missing) if self._history is not None else {}
        pairs = ((span, self._sources[span.message_id]) for span in spans)
        return [(span, found) for span, found in pairs if found and span.part < len(found.parts)]

    def document_parts(self, message: Message) -> list[int]:
        """The large parts of a message that is too large to count as talk."""
        if message.role != "user" or message.tokens < self._document:
            return []
        least = self.setup.policy.mask_least_tokens
        return [
            number
            for number, tokens in enumerate(items.part_tokens(message))
            if tokens >= least and isinstance(message.parts[number], Text | File)
        ]

    def message(self, message: Message, forms: Forms) -> list[Piece]:
        masked = forms.get(message.id, {})
        key = (message.depth, *masked.items())
        if key not in self._written:
            self._written[key] = self._message(message, masked)
        return self._written[key]

    def media(self, file: File, forgotten: Sequence[Fact]) -> File | None:
        """The file as bytes, if the model can read them and they hold nothing forgotten."""
        model = self.setup.model
        readable = (
            model.reads_pdfs
            if file.media_type == "application/pdf"
            else model.reads_images and file.media_type.startswith("image/")
        )
        if not (file.media_tokens and readable) or redact(file.text, forgotten) != file.text:
            return None
        return replace(file, name=escape(redact(file.name, forgotten)), text="")

    def _message(self, message: Message, masked: Mapping[int, str]) -> list[Piece]:
        counts = items.part_tokens(message)
        document = self.document_parts(message)
        calls = _calls(message) if self.tools and len(counts) > 1 else {}
        pieces = []
        for number, part in enumerate(message.parts):
            if isinstance(part, ToolUse):
                continue  # It goes just before its result, or not at all.
            form = masked.get(number)
            piece = self._part(message, number, counts[number], form, native=number in calls)
            if number in calls:
                use = calls[number]
                pieces += self._call(message, use, masked.get(use), piece)
            elif not (isinstance(piece.part, Text) and _blank(piece.part.text)):
                whole = number in document and not form
                pieces.append(piece._replace(document=True) if whole else piece)
        return pieces

    def _part(
        self, message: Message, number: int, counted: int, form: str | None, *, native: bool
    ) -> Piece:
        part, role = message.parts[number], message.role
        forgotten = () if message is self._as_typed else self.forgotten
        bulk = not isinstance(part, Text)
        if isinstance(part, ToolResult):
            role = "user"
            form = form or ("preview" if counted > self.setup.policy.offload_tokens else None)
        if form:
            written = self._shortened(message, number, form)
            return Piece("recent", role, Text(written), self.cost(count(written)), bulk)
        if isinstance(part, File):
            if role == "user" and (media := self.media(part, forgotten)):
                return Piece("recent", role, media, media.media_tokens + self.cost(0), bulk)
            counted = count(part.text) if part.media_tokens else counted
        text = part_text(part)
        written = escape(redact(text, forgotten))
        counted = counted if written == text else count(written)
        if bulk and not native:
            frame = _frame(part, forgotten)
            written = f"\n{written}\n".join(frame.split("\n\n"))
            counted += count(frame) + _BLOCK_TOKENS
        return Piece("recent", role, Text(written), self.cost(counted), bulk)

    def _shortened(self, message: Message, number: int, form: str) -> str:
        if form == "preview":
            characters = self.setup.policy.preview_characters
            return items.stand_in(message, number, characters, self.forgotten)
        return items.mask(message, number, self.forgotten)

    def _call(self, message: Message, number: int, form: str | None, result: Piece) -> list[Piece]:
        use = message.parts[number]
        assert isinstance(use, ToolUse)
        given = {"input": self._shortened(message, number, form)} if form else self._data(use.input)
        # Stored ids come from many servers and imports. These are well formed and unique.
        sent = ToolUse(f"toolu_{message.id}_{number}", use.name, given)
        text = part_text(result.part)
        failed = any(
            isinstance(part, ToolResult) and part.tool_use_id == use.id and part.is_error
            for part in message.parts
        )
        answer = ToolResult(sent.id, "(empty)" if _blank(text) else text, failed)
        return [
            Piece("recent", "assistant", sent, self.cost(count_part(sent))),
            result._replace(part=answer, tokens=result.tokens + self.cost(0)),
        ]

    def _data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._data(key): self._data(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._data(inner) for inner in value]
        written = escape(redact(str(value), self.forgotten))
        return value if written == str(value) else written


def _blank(text: str) -> bool:
    return not text or text.isspace()


def _frame(part: Part, forgotten: Sequence[Fact]) -> str:
    """The tags for a file or a tool's output that is sent as text, with nothing between them."""
    if not isinstance(part, File):
        return tag("tool-output", "")
    name = redact(part.name, forgotten)
    if part.media_tokens and not part.text:
        return tag("file", "", name=name, note="you cannot read this kind of file: say so")
    return tag("file", "", name=name)


def _calls(message: Message) -> dict[int, int]:
    """For each tool result that answers a use in its reply, that use. Both are part numbers."""
    waiting: dict[str, int] = {}
    calls = {}
    for number, part in enumerate(message.parts):
        if isinstance(part, ToolUse) and _TOOL_NAME.fullmatch(part.name):
            waiting[part.id] = number
        elif isinstance(part, ToolResult) and part.tool_use_id in waiting:
            calls[number] = waiting.pop(part.tool_use_id)
    return calls if message.role == "assistant" else {}


def _written_since_forgetting(snapshot: Snapshot) -> Message | None:
    """The new message, if the person chose its words after the last Forget."""
    if not snapshot.tail or snapshot.forgotten_at is None:
        return None
    last = snapshot.tail[-1]
    return last if last.role == "user" and last.created_at > snapshot.forgotten_at else None
