"""What one message may cost. Past a limit it is shown as plain text, so nothing is lost."""

import time

MAX_CHARS = 200_000
MAX_PARAGRAPH_CHARS = 20_000
MAX_DEPTH = 40  # A level of a list counts twice: the list and its item.
MAX_TOKENS = 60_000  # A table cell is three.
MAX_COLUMNS = 1_000
MAX_FORMULA_CHARS = 4_000

# Seconds of CPU time, so that a busy machine does not change how a message looks.
RENDER_SECONDS = 0.5
HIGHLIGHT_SECONDS = 0.5
FRAME_SECONDS = 0.025
CATCH_UP_SECONDS = 0.1  # A page that joins in the middle of a reply.


class TooComplex(Exception):
    """The text is past a limit."""


class Budget:
    """The work that is left for one text, on the calling thread."""

    def __init__(self, seconds: float) -> None:
        self.highlight_seconds = HIGHLIGHT_SECONDS
        self._deadline = time.thread_time() + seconds
        self._steps = 0

    def check(self) -> None:
        if time.thread_time() > self._deadline:
            raise TooComplex

    def step(self) -> None:
        """Like `check`, for steps so small that reading the clock would outweigh them."""
        self._steps += 1
        if self._steps % 16 == 0:
            self.check()
