"""One person's side of the run: send until acknowledged, and watch the reply as a page would."""

import random
import re
import time
from collections import defaultdict
from contextlib import suppress
from uuid import uuid4

import httpx2
from websockets import WebSocketException

from tests.loopback.improvise import markdown

#: No fault lasts this long, not even a stall followed by a dead server.
PATIENCE = 400
_WORD = re.compile(r"r(\d+)w(\d+)")
_STATE = re.compile(r'<div id="state" data-revision="(\d+)"[^>]*>')


class Witness:
    """What people were told and shown."""

    def __init__(self):
        #: turn: text
        self.acknowledged = {}
        #: turn: {word: when it first reached the page}
        self.shown = defaultdict(dict)
        self.last_word_at = 0
        self.resent = 0


class Chatter:
    def __init__(self, person, seed, witness):
        self.person, self.witness = person, witness
        self.chance = random.Random(seed)
        self.routing = random.Random(seed)
        self.revision = 0

    def run(self, turns, reading_seconds):
        for turn in turns:
            self._send(turn)
            habit = self.chance.random()
            if habit < 0.05:
                self._try("stop/")
            elif habit < 0.15:
                self._try("tidy/")
            # Now and then the next message does not wait for this reply.
            if habit < 0.9:
                self._watch(turn)
                time.sleep(self.chance.uniform(0, 2 * reading_seconds))
        self._watch(turn)

    def _any_web(self):
        return self.routing.randrange(len(self.person.site.webs))

    def _try(self, path):
        with suppress(httpx2.TransportError):
            self.person.post(path, self._any_web())

    def _send(self, turn):
        """Some messages are submitted twice."""
        text = f"turn{turn}x I prefer plan {turn % 7}. {markdown(self.chance, 70)}"
        client_id, taken = uuid4(), 0
        wanted = 2 if self.chance.random() < 0.1 else 1
        for _ in _tries(f"Turn {turn} was never acknowledged."):
            with suppress(httpx2.TransportError):
                answer = self.person.send(text, self._any_web(), client_id=client_id)
                assert answer.is_success or answer.is_server_error, answer.text
                if answer.is_success:
                    self.witness.acknowledged[turn] = text
                    taken += 1
            if taken == wanted:
                return
            self.witness.resent += 1

    def _watch(self, turn):
        for _ in _tries(f"The page never saw the reply to turn {turn} end."):
            with (
                suppress(OSError, WebSocketException),
                self.person.tab(self._any_web(), self.revision) as tab,
            ):
                return self._read(tab, turn)

    def _read(self, tab, turn):
        """Until the page shows no reply under way."""
        for _ in _tries(f"The reply to turn {turn} was left writing.", pause=0):
            try:
                html = tab.socket.recv(timeout=2)
            except TimeoutError:
                tab.hello()
                continue
            now = time.monotonic()
            for of, word in _WORD.findall(html):
                self.witness.shown[int(of)].setdefault(int(word), now)
                self.witness.last_word_at = now
            if (state := _STATE.search(html)) and "data-busy" not in state[0]:
                self.revision = int(state[1])
                return


def _tries(complaint, pause=0.3):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
    raise AssertionError(complaint)
