"""How remembered things read in a request. With nothing to say, each gives no block."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from compaction.context.items import handle
from compaction.context.writer import PartName, Piece, Writer
from compaction.memory import Fact, Line, Section
from compaction.messages import File, Message, Span, Text, ToolResult, part_text
from compaction.quoting import tag
from compaction.redaction import redact, redact_slice

LEFT_OUT = tag("note", "Earlier messages are left out here.")
STARTS = tag("note", "The conversation starts here.")

_WISHES = ("instruction", "constraint", "preference")
# A quoted line must not pass for the start of another passage.
_LABEL = re.compile(r"\n(?=(?:User|Assistant|Tool|File\b[^\n]{0,300}):|\[\d{4}-\d\d-\d\d)")


def opening(writer: Writer, message: Message | None, characters: int) -> list[Piece]:
    if message is None or not message.text[:characters].strip():
        return []
    text = redact_slice(message.text, 0, characters, writer.forgotten)
    cut = "…" if characters < len(message.text) else ""
    return [writer.block("pinned", tag("opening-request", text + cut))]


def facts(writer: Writer, chosen: Sequence[Fact], heading: str = "facts") -> list[Piece]:
    lines = "\n".join(f"- {writer.line(_fact(fact))}" for fact in chosen)
    return [writer.block("facts", tag(heading, lines))] if lines else []


def summary(writer: Writer, lines: Sequence[Line]) -> list[Piece]:
    written = []
    for section in Section:
        if found := [f"- {writer.line(line.text)}" for line in lines if line.section == section]:
            written += [section.replace("_", " ").capitalize() + ":", *found]
    return [writer.block("summary", tag("summary", "\n".join(written)))] if written else []


def pins(writer: Writer, messages: Sequence[Message]) -> list[Piece]:
    return [
        _quoted(writer, "pinned", message, Span(message.id, number, 0, len(part.text)))
        for message in sorted(messages, key=lambda message: message.depth)
        for number, part in enumerate(message.parts)
        if isinstance(part, File) or (isinstance(part, Text) and part.text.strip())
    ]


def restored(writer: Writer, spans: Sequence[Span]) -> list[Piece]:
    return [
        _quoted(writer, "summary", message, span)._replace(
            bulk=isinstance(message.parts[span.part], File),
            document=is_whole_document(writer, message, span),
        )
        for span, message in writer.sources(sorted(spans))
    ]


def recalled(writer: Writer, spans: Sequence[Span], today: datetime) -> list[Piece]:
    body = "\n".join(_dated(writer, spans))
    return [writer.block("recall", tag("recalled", body, today=today.date()))] if body else []


def passage(writer: Writer, message: Message, span: Span) -> str:
    """A quotation after the name of whoever, or whatever, it came from."""
    match message.parts[span.part]:
        case File(name=name):
            speaker = f"File {writer.line(name)}"
        case ToolResult():
            speaker = "Tool"
        case _:
            speaker = message.role.capitalize()
    return f"{speaker}: " + _LABEL.sub("\n ", writer.excerpt(message, span))


def is_whole_document(writer: Writer, message: Message, span: Span) -> bool:
    return _is_whole(message, span) and span.part in writer.document_parts(message)


def _is_whole(message: Message, span: Span) -> bool:
    return span.end - span.start >= len(part_text(message.parts[span.part]))


def _fact(fact: Fact) -> str:
    """A wish goes in the person's own words, since a paraphrase of it can turn its sense."""
    labelled = f"{fact.subject}: {fact.value}" if fact.subject else fact.value
    wish = fact.kind in _WISHES
    if not fact.quote or fact.author == "person" or (fact.author == "model" and not wish):
        return labelled
    if fact.value not in fact.quote:
        return f'{labelled} ("{fact.quote}")'
    if fact.subject.lower() in fact.quote.lower() or fact.value == fact.quote:
        return fact.quote
    return f"{fact.subject}: {fact.quote}"


def _dated(writer: Writer, spans: Sequence[Span]) -> Iterator[str]:
    day = None
    for span, message in writer.sources(spans):
        if day != message.created_at.date():
            day = message.created_at.date()
            yield f"[{day}]"
        yield passage(writer, message, span)


def _quoted(writer: Writer, name: PartName, message: Message, span: Span) -> Piece:
    part, whole = message.parts[span.part], _is_whole(message, span)
    attributes: dict[str, str] = {"by": message.role}
    if isinstance(part, File):
        if whole and (media := writer.media(part, writer.forgotten)):
            return Piece(name, "user", media, media.media_tokens + writer.cost(0))
        attributes = {"file": redact(part.name, writer.forgotten)}
    if not whole:
        attributes["part-of"] = handle(message.id, span.part)
    heading = "pinned" if name == "pinned" else "restored"
    return writer.block(name, tag(heading, writer.excerpt(message, span), **attributes))
