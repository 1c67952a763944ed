"""What goes into one request, and the one way in which that is written out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from compaction.context import blocks, prompt
from compaction.context.writer import Piece, Writer, forms_of
from compaction.manifest import Sizes
from compaction.memory import Fact, Line, Mask
from compaction.messages import Message, Span
from compaction.request import Block, Request, Turn
from compaction.tokens import count

EMPTY = "(empty message)"


@dataclass(frozen=True, slots=True)
class Memory:
    """What stands for the turns that are left out. It changes only at a compaction or an edit."""

    opening: Message | None = None
    opening_characters: int = 0
    facts: tuple[Fact, ...] = ()
    pins: tuple[Message, ...] = ()
    lines: tuple[Line, ...] = ()
    restored: tuple[Span, ...] = ()

    def pieces(self, writer: Writer) -> list[Piece]:
        return [
            *blocks.opening(writer, self.opening, self.opening_characters),
            *blocks.facts(writer, self.facts),
            *blocks.pins(writer, self.pins),
            *blocks.summary(writer, self.lines),
            *blocks.restored(writer, self.restored),
        ]


@dataclass(frozen=True, slots=True)
class Beside:
    """What was chosen for the new message alone."""

    recalled: tuple[Span, ...] = ()
    facts: tuple[Fact, ...] = ()
    reminders: tuple[Fact, ...] = ()

    def pieces(self, writer: Writer, message: Message) -> list[Piece]:
        return [
            *blocks.recalled(writer, self.recalled, message.created_at),
            *blocks.facts(writer, self.facts),
            *blocks.facts(writer, self.reminders, "reminder"),
        ]


@dataclass(frozen=True, slots=True)
class Layout:
    """A request's blocks, from those that change least to those that change most."""

    system: str
    system_tokens: int
    tool_tokens: int
    memory: list[Piece]
    recent: list[Piece]
    beside: list[Piece]
    message: list[Piece]

    @property
    def pieces(self) -> list[Piece]:
        return [*self.memory, *self.recent, *self.beside, *self.message]

    def sizes(self) -> Sizes:
        sizes = Counter[str](tools=self.tool_tokens, pinned=self.system_tokens)
        for piece in self.pieces:
            sizes[piece.name] += piece.tokens
        return Sizes(**sizes)

    def documents(self) -> int:
        return sum(piece.tokens for piece in self.pieces if piece.document)

    def request(self, max_output: int) -> Request:
        replies = [at for at, piece in enumerate(self.recent) if piece.role == "assistant"]
        marks = {len(self.memory) - 1, *(len(self.memory) + at for at in replies[-1:])}
        turns = tuple(
            Turn(role, tuple(Block(piece.part, at in marks) for at, piece in run))
            for role, run in groupby(enumerate(self.pieces), key=lambda pair: pair[1].role)
        )
        tools = prompt.TOOLS if self.tool_tokens else ()
        return Request(self.system, turns, max_output, tools, cache_prefix=True)


@dataclass(frozen=True, slots=True)
class Plan:
    pinned_prompt: str
    verbatim_from: int
    memory: Memory
    recent: Sequence[Message]
    masks: tuple[Mask, ...]
    #: None while a branch is only being measured.
    message: Message | None
    beside: Beside = Beside()

    def layout(self, writer: Writer) -> Layout:
        system, forms = prompt.system(self.pinned_prompt), forms_of(self.masks)
        memory = self.memory.pieces(writer)
        recent = [piece for message in self.recent for piece in writer.message(message, forms)]
        if self.verbatim_from:
            memory.append(writer.block("summary", blocks.LEFT_OUT))
        elif not memory and recent and recent[0].role == "assistant":
            memory.append(writer.block("recent", blocks.STARTS))
        beside, new = [], []
        if self.message:
            beside = self.beside.pieces(writer, self.message)
            new = writer.message(self.message, forms) or [writer.block("recent", EMPTY)]
        tools = ceil(prompt.tool_tokens() * writer.setup.token_ratio) if writer.tools else 0
        return Layout(system, writer.cost(count(system)), tools, memory, recent, beside, new)


def turn_starts(messages: Iterable[Message]) -> list[int]:
    """The depths at which turns begin. A reply holds its own tool calls, so all are safe cuts."""
    return [message.depth for message in messages if message.role == "user" and message.parts]
