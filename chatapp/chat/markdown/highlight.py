"""Syntax highlighting, in a process of its own.

Lexers are regular expressions, and a few hundred bytes can keep one backtracking for minutes.
A running match holds the GIL and yields only to a signal on the main thread, so no thread of the
server could be stopped, or would let the others run. The process ends when its stdin closes.
"""

import atexit
import json
import logging
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from .limits import Budget

logger = logging.getLogger(__name__)


class Highlighter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def highlight(self, code: str, language: str, budget: Budget) -> str | None:
        """The code as HTML, or None if the language is unknown or the time has run out."""
        if not language or budget.highlight_seconds <= 0:
            return None
        html: str | None
        with self._lock:
            try:
                html, seconds = json.loads(self._ask([code, language, budget.highlight_seconds]))
            except OSError, ValueError:
                logger.warning("The highlighting process ended; the next reply starts another.")
                self.close()
                html, seconds = None, budget.highlight_seconds
        budget.highlight_seconds -= seconds
        return html

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _ask(self, request: list[object]) -> str:
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("lexing.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for the server.
        )
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer: str = self._process.stdout.readline()
        return answer


HIGHLIGHTER = Highlighter()
atexit.register(HIGHLIGHTER.close)
