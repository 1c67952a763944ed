"""The things that are counted, and the bands that they are counted in."""

from bisect import bisect_left
from enum import StrEnum, auto

#: Money is counted in these parts of a dollar, which is how finely costs are stored.
PER_DOLLAR = 10**8
#: The last turn of each band but the last.
TURN_BANDS = (5, 10, 20, 40, 80, 160)
#: The longest wait, in milliseconds, of each band but the last.
WAIT_BANDS = (100, 250, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000, 30_000)


class Measure(StrEnum):
    # By band of turn number.
    REPLIES = auto()
    CORRECTIONS = auto()
    REGENERATIONS = auto()
    THUMBS_UP = auto()
    THUMBS_DOWN = auto()
    # By band of time to first token.
    WAITS = auto()
    # By trigger and tier, as "trigger tier".
    TIDIES = auto()
    # By result.
    ATTEMPTS = auto()

    WAITED_MS = auto()
    #: Input tokens and cost as the model reported them, and as the full history would have had.
    SENT = auto()
    CACHED = auto()
    COST = auto()
    FULL_SENT = auto()
    FULL_COST = auto()
    SUMMARISER_TOKENS = auto()
    SUMMARISER_COST = auto()
    #: Estimated tokens of each request, and of the old files and tool output among them.
    PROMPT = auto()
    STALE_BULK = auto()


def turn(depth: int) -> int:
    """A question and its reply are one turn. The first is 1."""
    return depth // 2 + 1


def turn_band(depth: int) -> str:
    return str(bisect_left(TURN_BANDS, turn(depth)))


def wait_band(milliseconds: int) -> str:
    return str(bisect_left(WAIT_BANDS, milliseconds))
