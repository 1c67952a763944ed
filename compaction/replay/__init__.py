"""Running a stored chat through the engine under some policy, with no effect on the chat."""

from compaction.replay.transcript import Transcript

__all__ = ["Transcript"]
