"""The record of one request: references enough to build it again, and no text."""

from dataclasses import dataclass

from compaction.memory import Mask
from compaction.messages import Span


@dataclass(frozen=True, slots=True)
class Sizes:
    """A request's tokens by part, as the model counts them."""

    tools: int = 0
    #: The pinned prompt, the opening request and pinned messages.
    pinned: int = 0
    facts: int = 0
    #: The summary and restored files.
    summary: int = 0
    recall: int = 0
    #: Recent turns and the new message.
    recent: int = 0

    @property
    def total(self) -> int:
        return self.tools + self.pinned + self.facts + self.summary + self.recall + self.recent


@dataclass(frozen=True, slots=True)
class Manifest:
    sizes: Sizes
    budget: int
    #: The depth of the first message that was sent word for word.
    verbatim_from: int
    #: Versions of the facts in the memory block, and of those sent beside the message.
    core_facts: tuple[int, ...] = ()
    further_facts: tuple[int, ...] = ()
    pins: tuple[int, ...] = ()
    recalled: tuple[Span, ...] = ()
    #: Tokens of tool output and files that were three or more turns old.
    stale_bulk: int = 0
    token_ratio: float = 1.0
    #: The part of `budget` that was granted for documents, or for an outsize message.
    allowance: int = 0
    #: Versions of the facts that were restated beside the message.
    reminders: tuple[int, ...] = ()
    #: How many characters of the opening request were sent.
    opening: int = 0
    #: Ids of the summary lines that there was no room for.
    dropped_lines: tuple[str, ...] = ()
    restored: tuple[Span, ...] = ()
    masks: tuple[Mask, ...] = ()
    max_output: int = 0
