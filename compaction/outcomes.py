"""What comes of reviewing a turn, reading for facts and tidying."""

from dataclasses import dataclass
from datetime import datetime

from compaction.memory import Compaction, FactChange, Tier, Trigger
from compaction.request import Request, Usage


@dataclass(frozen=True, slots=True)
class Signal:
    """One measured sign of a chat's health. It holds no text of the chat."""

    trigger: Trigger
    value: float
    threshold: float
    fired: bool
    #: The messages, and the keys of the facts, that it rests on.
    messages: tuple[int, ...] = ()
    facts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Progress:
    """What earlier reviews and tidies of this branch leave for the next review."""

    facts_read_through: int = -1
    #: The depth of the newest message when a tidy last ran, whatever came of it.
    last_tidy_at: int = -1
    tidies: int = 0
    failures_in_a_row: int = 0
    last_failure: datetime | None = None
    #: False when the environment or the chat has switched automatic tidying off.
    automatic: bool = True
    #: A tidy was undone at this depth, which pauses soft triggers for a while.
    undone_at: int | None = None


@dataclass(frozen=True, slots=True)
class Review:
    signals: tuple[Signal, ...] = ()
    #: Why to tidy now, if at all.
    trigger: Trigger | None = None
    #: A step of masks to store now. It needs no model.
    masking: Compaction | None = None
    read_facts: bool = False
    #: Keys of the facts to restate beside the next message.
    reminders: tuple[str, ...] = ()
    suggest_restart: bool = False
    #: What cannot be tidied away passes the soft threshold by itself.
    crowded: bool = False
    #: When to review again if nothing has been said by then: the cache will have gone cold.
    again_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """One request to the summariser."""

    #: None when it only read for facts.
    tier: Tier | None
    request: Request
    reply: str
    usage: Usage
    seconds: float
    #: Why the reply was refused, with no text of the chat; empty when it was accepted.
    error: str = ""


@dataclass(frozen=True, slots=True)
class Refusal:
    """A fact that was offered and not kept."""

    subject: str
    value: str
    quote: str
    reason: str


@dataclass(frozen=True, slots=True)
class Outcome:
    """With neither a compaction nor an error, a tidy was skipped: there was too little to gain."""

    compaction: Compaction | None = None
    changes: tuple[FactChange, ...] = ()
    #: The depth through which facts have now been read.
    facts_read_through: int = -1
    refusals: tuple[Refusal, ...] = ()
    calls: tuple[Call, ...] = ()
    error: str = ""
