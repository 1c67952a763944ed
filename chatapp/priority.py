"""Long work gives way to a person who waits for a first word, whichever process it is in."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings

#: Time enough to store a message, send its request and draw the first word of a quick model.
TURN_SECONDS = 0.25
#: It keeps about a tenth of a busy core, so it cannot hold SQLite's lock for long.
_NICENESS = 10

#: For `subprocess`: the child misses Ctrl-C. In a new session Linux would ignore its niceness.
APART: dict[str, Any] = {"process_group": 0}


def lower() -> None:
    """For a process that does nothing but long work."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


def _signal() -> Path:
    return Path(settings.DATA_DIR, "last_turn")


def turn_begins() -> None:
    with suppress(OSError):
        _signal().touch()


@dataclass
class Pace:
    """That of one piece of long work, which rests for at most half of the time."""

    signal: Path = field(default_factory=_signal)
    _works_until: float = 0

    def give_way(self) -> None:
        """Call it between small steps, and with no lock held."""
        with suppress(OSError):
            rest = min(self.signal.stat().st_mtime + TURN_SECONDS - time.time(), TURN_SECONDS)
            if rest > 0 and time.monotonic() >= self._works_until:
                time.sleep(rest)
                self._works_until = time.monotonic() + rest
