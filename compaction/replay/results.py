"""What a replay found. Results hold numbers only, so they can be shown to anyone."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from compaction.chatfile import Probe, Said
from compaction.messages import ToolUse
from compaction.replay.caching import CHAT_PRICES, TIDY_PRICES, Prices
from compaction.request import Request, Usage


@dataclass(frozen=True, slots=True)
class ProbeResult:
    #: Its position among its chat's probes.
    number: int
    kept: bool
    misled: bool
    #: The person's messages since the oldest thing it needs was last said; None if it never was.
    turns_ago: int | None
    tokens: int


@dataclass(frozen=True, slots=True)
class Result:
    """Of one chat or, added up, of several."""

    chats: int = 0
    #: Only probes that expect something are scored.
    probes: tuple[ProbeResult, ...] = ()
    #: The size of the request for each of the person's messages that could be sent.
    sizes: tuple[int, ...] = ()
    refused: int = 0
    tidies: int = 0
    #: The turns' input with the pauses in `created_at`, and as if there were none.
    usage: Usage = Usage()  # noqa: RUF009
    warm_usage: Usage = Usage()  # noqa: RUF009
    summariser_usage: Usage = Usage()  # noqa: RUF009
    facts: int = 0
    #: The person's messages that no probe asks about, and how many of them an active fact quotes.
    filler: int = 0
    filler_pinned: int = 0
    #: Chats that were cancelled before their end.
    unfinished: int = 0

    def __add__(self, other: Result) -> Result:
        return Result(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    @property
    def turns(self) -> int:
        return len(self.sizes) + self.refused

    @property
    def kept(self) -> float | None:
        return _share(sum(probe.kept for probe in self.probes), len(self.probes))

    @property
    def misled(self) -> float | None:
        return _share(sum(probe.misled for probe in self.probes), len(self.probes))

    @property
    def pinned(self) -> float | None:
        return _share(self.filler_pinned, self.filler)

    @property
    def largest(self) -> int:
        return max((*self.sizes, *(probe.tokens for probe in self.probes)), default=0)

    def cost(
        self, chat: Prices = CHAT_PRICES, tidy: Prices = TIDY_PRICES, *, warm: bool = False
    ) -> float:
        """Dollars of input, the summariser's included and the probes' not."""
        return chat.of(self.warm_usage if warm else self.usage) + tidy.of(self.summariser_usage)


def judge(probe: Probe, request: Request | None) -> tuple[bool, bool]:
    """Whether the probe was kept, and whether it was misled."""
    text = text_of(request) if request else ""
    kept = all(words in text for words in probe.expect)
    before, _, after = text.rpartition(probe.question)
    return kept, not kept and any(words in before or words in after for words in probe.stale)


def turns_ago(probe: Probe, messages: Sequence[Said]) -> int | None:
    unseen, turns = set(probe.expect), 0
    for message in reversed(messages):
        unseen = {words for words in unseen if words not in message.content}
        if not unseen:
            return turns + 1
        turns += message.role == "user"
    return None


def text_of(request: Request) -> str:
    """The system and message text."""
    parts = (block.part for turn in request.turns for block in turn.blocks)
    return "\n".join([request.system, *(p.text for p in parts if not isinstance(p, ToolUse))])


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
