"""Tidy Chat's own export format. Every other source is turned into it before it is stored.

A message is named by its position in `messages`, wherever the database would use an id.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, NonNegativeInt

from chatapp.chat.forms import MAX_INSTRUCTION_CHARACTERS
from compaction import memory
from compaction.messages import Part, Role

FORMAT = "tidychat"
VERSION = 1

EARLIEST, LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)

Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Time = Annotated[AwareDatetime, Field(ge=EARLIEST, le=LATEST)]
Position = NonNegativeInt | None
_Name = Annotated[str, Field(max_length=100)]
_Instructions = Annotated[str, Field(max_length=MAX_INSTRUCTION_CHARACTERS)]


@dataclass(slots=True)
class Message:
    #: The same in every export, so that no message is imported twice.
    id: Id
    parent: Position
    role: Role
    parts: list[Annotated[Part, Field(discriminator="type")]]
    created_at: Time
    status: Literal["done", "stopped", "cut", "failed", "deleted"] = "done"
    problem: str = ""
    model: str = ""
    pinned: bool = False
    rating: Literal[-1, 0, 1] = 0


@dataclass(slots=True)
class Fact:
    """One event in the life of a fact."""

    key: _Name
    kind: _Name
    subject: str
    value: str
    quote: str
    author: memory.Author
    pinned: bool
    inherited: bool
    retired: bool
    created_at: Time
    #: It holds on the branches through this message; with none, on all.
    at: Position = None
    source: Position = None
    #: Of two events for one key, the one with the later message here wins.
    as_of: Position = None


@dataclass(slots=True)
class Forgotten:
    key: _Name
    created_at: Time


@dataclass(slots=True)
class Marker:
    at: Position
    #: The position of an earlier marker.
    parent: Position
    state: Literal["standing", "replaced", "undone"]
    edited: bool
    #: A depth, like the cursors in `content`.
    shown_after: Annotated[int, Field(ge=-1, lt=2**31)]
    #: How many of the chat's `facts` were known when it was made.
    facts: NonNegativeInt
    content: memory.Compaction
    created_at: Time


@dataclass(slots=True)
class Chat:
    id: Id
    title: str
    created_at: Time
    #: A parent comes before its children, and versions go from the oldest.
    messages: list[Message]
    #: The end of the branch on show.
    current: Position = None
    named_by_owner: bool = True
    pinned: bool = False
    archived: bool = False
    auto_tidy: bool = True
    instructions: _Instructions = ""
    restarted_from: Id | None = None
    facts: list[Fact] = field(default_factory=list)
    forgotten: list[Forgotten] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    #: The last message of each branch that has been read for facts.
    facts_read: list[NonNegativeInt] = field(default_factory=list)
    #: Base64, by the `attachment` of a file part. A ZIP has them as entries instead.
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len({message.id for message in self.messages}) < len(self.messages):
            raise ValueError("two messages have the same id")
        if any(at is not None and not 0 <= at < end for at, end in self._references()):
            raise ValueError("it refers to a message, fact or marker that it does not hold")
        depths: list[int] = []
        for message in self.messages:
            depths.append(0 if message.parent is None else depths[message.parent] + 1)
        for marker in self.markers:
            _check_cursors(marker.content, -1 if marker.at is None else depths[marker.at])

    def _references(self) -> Iterator[tuple[int | None, int]]:
        """Each position, with what it must be less than."""
        end = len(self.messages)
        yield from ((at, end) for at in (self.current, *self.facts_read))
        yield from ((message.parent, own) for own, message in enumerate(self.messages))
        yield from ((at, end) for fact in self.facts for at in (fact.at, fact.source, fact.as_of))
        for own, marker in enumerate(self.markers):
            yield from ((marker.parent, own), (marker.facts, len(self.facts) + 1))
            yield from ((at, end) for at in (marker.at, *cited(marker.content)))


@dataclass(slots=True)
class Account:
    """What a person has beside their chats."""

    instructions: _Instructions
    facts: list[Fact]


def cited(content: memory.Compaction) -> set[int]:
    return {
        *(source for line in content.summary for source in line.sources),
        *(mask.message_id for mask in content.masks),
        *(span.message_id for span in content.restored),
    }


def renumbered(content: memory.Compaction, new: Callable[[int], int]) -> memory.Compaction:
    """The same compaction, with each message under its `new` number."""
    return replace(
        content,
        summary=tuple(
            replace(line, sources=tuple(map(new, line.sources))) for line in content.summary
        ),
        masks=tuple(replace(mask, message_id=new(mask.message_id)) for mask in content.masks),
        restored=tuple(replace(span, message_id=new(span.message_id)) for span in content.restored),
        id=0,
    )


def _check_cursors(content: memory.Compaction, depth: int) -> None:
    cursors = (content.verbatim_from - 1, content.summarised_through, content.read_through)
    parts = (*(mask.part for mask in content.masks), *(span.part for span in content.restored))
    if min(cursors) < -1 or content.verbatim_from > depth + 1 or min(parts, default=0) < 0:
        raise ValueError("a marker covers messages that are not above it")
