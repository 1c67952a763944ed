"""Running a stored chat through the engine under some policy, with no effect on the chat."""

from compaction.replay.caching import Prices
from compaction.replay.results import ProbeResult, Result, text_of
from compaction.replay.running import Step, replay, steps
from compaction.replay.session import Session
from compaction.replay.strategies import (
    Engine,
    FullHistory,
    SlidingWindow,
    Strategy,
    SummariseNearLimit,
)
from compaction.replay.transcript import Transcript

__all__ = [
    "Engine",
    "FullHistory",
    "Prices",
    "ProbeResult",
    "Result",
    "Session",
    "SlidingWindow",
    "Step",
    "Strategy",
    "SummariseNearLimit",
    "Transcript",
    "replay",
    "steps",
    "text_of",
]
