"""A process of low priority for the engine's work, which would hold up replies in the server's.

The parent calls a function there. That function may call back, since the database and the models
stay with the parent. The process ends when its input does, or at its next call back.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from chatapp import priority


class Line:
    """One end of the two pipes."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def run[T](self, function: Callable[..., T], *arguments: object, host: object) -> T:
        """In the parent: `function(line, *arguments)`. What it calls back are methods of `host`."""
        method, values = self._exchange((function, arguments))
        while method:
            method, values = self._exchange(getattr(host, method)(*values))
        result: T = values
        return result

    def call_back(self, method: str, *arguments: object) -> Any:
        return self._exchange((method, arguments))

    def serve(self) -> None:
        function, arguments = pickle.load(self._incoming)
        while True:
            function, arguments = self._exchange((None, function(self, *arguments)))

    def _exchange(self, value: object) -> Any:
        pickle.dump(value, self._outgoing)
        self._outgoing.flush()
        return pickle.load(self._incoming)


@contextmanager
def started() -> Iterator[Line]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        **priority.APART,
    ) as child:
        assert child.stdin and child.stdout
        try:
            yield Line(child.stdout, child.stdin)
        finally:
            child.kill()


if __name__ == "__main__":
    priority.lower()
    # Libraries print too, so the line gets a descriptor of its own.
    outgoing = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        Line(sys.stdin.buffer, outgoing).serve()
    except EOFError, BrokenPipeError:
        os._exit(0)
