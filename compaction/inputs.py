"""What the engine is given: a view of one branch, and the means to work on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from compaction.memory import Compaction, Fact
from compaction.messages import Message
from compaction.policy import Policy
from compaction.request import Completion, Request

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from compaction.recall import Index


class History(Protocol):
    """The whole of one branch, read on demand. Text comes as stored, not redacted."""

    def between(self, first: int, last: int) -> Sequence[Message]:
        """The messages at depths `first` to `last`, both included, in order."""

    def get(self, ids: Iterable[int]) -> Mapping[int, Message]:
        """Those of these messages that are on the branch."""

    def index(self) -> Index:
        """The branch's passages, as far as they have been indexed."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One vector of length 1 for each text."""


class SummariserDown(Exception):
    """The summariser gave no answer. The message says why, and holds no text of the chat."""


class Summariser(Protocol):
    @property
    def window(self) -> int: ...

    def complete(self, request: Request) -> Completion:
        """Raises `SummariserDown`."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A branch as it stands at its newest message."""

    #: The messages from `compaction.verbatim_from` on. A store may leave out the oldest of them
    #: once it has more than could be sent.
    tail: tuple[Message, ...]
    history: History
    compaction: Compaction = field(default_factory=Compaction)
    pinned_prompt: str = ""
    #: The person's first message.
    opening: Message | None = None
    #: The active facts, oldest first.
    facts: tuple[Fact, ...] = ()
    #: Messages that the person pinned.
    pins: tuple[Message, ...] = ()
    #: Facts that the person asked to forget. Their words are in no request.
    forgotten: tuple[Fact, ...] = ()
    #: Keys of the facts to restate beside the next message.
    reminders: tuple[str, ...] = ()
    #: When a fact was last forgotten. A new message written since is sent as it was typed.
    forgotten_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Model:
    """What a model can take."""

    name: str = ""
    window: int = 1_000_000
    max_output: int = 128_000
    thinks: bool = False
    uses_tools: bool = True
    reads_images: bool = True
    reads_pdfs: bool = True


@dataclass(frozen=True, slots=True)
class Setup:
    policy: Policy = field(default_factory=Policy)
    model: Model = field(default_factory=Model)
    #: The model's tokens for each one that `tokens.count` finds. Budgets are in the model's.
    token_ratio: float = 1.0
    #: With none, recall goes by words alone.
    embedder: Embedder | None = None
    #: With none, the model-free compactor tidies.
    summariser: Summariser | None = None
