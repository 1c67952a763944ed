"""What happens while a model writes a reply."""

from dataclasses import dataclass

from compaction.messages import ToolResult, ToolUse
from compaction.request import Usage


@dataclass(frozen=True, slots=True)
class Loading:
    """The trial model is not ready yet."""

    #: How much has been downloaded, from 0 to 1; None while there is nothing to measure.
    fraction: float | None


@dataclass(frozen=True, slots=True)
class Thinking:
    pass


@dataclass(frozen=True, slots=True)
class Delta:
    text: str


@dataclass(frozen=True, slots=True)
class Used:
    use: ToolUse
    result: ToolResult


@dataclass(frozen=True, slots=True)
class Spent:
    """All the rounds so far. Each of these replaces the one before."""

    usage: Usage
    #: The size of the first request, before any tool result; 0 if the model has not said.
    first_context: int


@dataclass(frozen=True, slots=True)
class Finished:
    #: "max_tokens" for a reply that can be continued, otherwise "end_turn".
    stop_reason: str


Event = Loading | Thinking | Delta | Used | Spent | Finished
