"""What is remembered of a chat: facts, summary lines and the compactions that chose them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from compaction.messages import Span

Author = Literal["model", "rule", "person"]


@dataclass(frozen=True, slots=True)
class Fact:
    """One version of a fact. Versions of the same fact share a key."""

    key: str
    kind: str
    subject: str
    value: str
    #: The source message's own words. Empty when a person typed the fact in.
    quote: str = ""
    #: None when the fact was typed in, or came from another chat.
    source_id: int | None = None
    #: Where on the branch it took effect; -1 is before the first message.
    depth: int = -1
    author: Author = "model"
    pinned: bool = False
    #: Given by the store.
    id: int = 0


@dataclass(frozen=True, slots=True)
class FactChange:
    """`set` adds a fact, or replaces the one with its key. `retire` ends that one.

    Either takes effect at `fact.source_id`: for `retire`, the message that withdrew it.
    """

    action: Literal["set", "retire"]
    fact: Fact


class Section(StrEnum):
    INTENT = "intent"
    CONCEPTS = "concepts"
    ARTEFACTS = "artefacts"
    ERRORS = "errors"
    FIXES = "fixes"
    COURSE = "course"
    OPEN_TASKS = "open_tasks"
    CURRENT_WORK = "current_work"
    NEXT_STEP = "next_step"


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a summary. A tidy never changes or drops a line that a person wrote."""

    id: str
    section: Section
    text: str
    sources: tuple[int, ...] = ()
    author: Author = "model"


@dataclass(frozen=True, slots=True)
class Mask:
    """One part of a message that is sent as a short stand-in with a handle."""

    message_id: int
    part: int
    form: Literal["mask", "preview"] = "mask"


class Trigger(StrEnum):
    SIZE = "size"
    PAUSE = "pause"
    HARD_LIMIT = "hard_limit"
    MANUAL = "manual"
    RESTART = "restart"
    #: A message that the summary was written from has been deleted.
    DELETION = "deletion"
    EXAMPLE = "example"
    EFFECTIVE_WINDOW = "effective_window"
    REPETITION = "repetition"
    CORRECTIONS = "corrections"
    TOOL_LOOP = "tool_loop"
    DRIFT = "drift"
    CONTRADICTION = "contradiction"


class Tier(StrEnum):
    INCREMENTAL = "incremental"
    REACTIVE = "reactive"
    FULL = "full"
    #: Only `verbatim_from` and the masks moved; the next tidy reads what was passed over.
    PROVISIONAL = "provisional"
    #: Only the masks moved.
    MASK = "mask"
    #: The summary was carried over from another chat.
    INHERITED = "inherited"


@dataclass(frozen=True, slots=True)
class Compaction:
    """How a branch is sent from here on. The defaults describe a chat that was never tidied.

    Each compaction is whole: a turn never needs an earlier one. Cursors are depths.
    """

    #: The first message that is sent word for word.
    verbatim_from: int = 0
    #: The last message that the summary covers.
    summarised_through: int = -1
    #: The last message that was read. The compaction holds on the branches that share it.
    read_through: int = -1
    trigger: Trigger | None = None
    tier: Tier | None = None
    compactor: Literal["model", "rules", ""] = ""
    focus: str = ""
    summary: tuple[Line, ...] = ()
    #: Keys of the facts that go in every request.
    core_facts: tuple[str, ...] = ()
    masks: tuple[Mask, ...] = ()
    restored: tuple[Span, ...] = ()
    opening_retired: bool = False
    tokens_before: int = 0
    tokens_after: int = 0
    #: Given by the store.
    id: int = 0
