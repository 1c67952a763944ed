"""A provider whose every reply is known in advance, and which fails now and then."""

import random
import re
import time
from collections import Counter

from tests.loopback import Cut, End, Fail, Hold, Reply

WORDS = 60
WORDS_A_SECOND = 20
SUMMARY_SECONDS = 1.5
TAG = re.compile(r"turn(\d+)x")


def words(turn, count=WORDS):
    return " ".join(f"r{turn}w{at}" for at in range(count))


def troubles(start, stall_seconds):
    return {
        "429, then served": Fail("rate_limit", retry_after=0.2),
        "429": Fail("rate_limit"),
        "529": Fail("overloaded"),
        "401": Fail("key"),
        "spend cap": Fail("spend_cap"),
        "refusal": Reply(stop_reason="refusal"),
        "stall": Reply(start, Hold(stall_seconds), Cut()),
        "error mid-stream": Reply(start, Fail("overloaded")),
        "connection cut": Reply(start, Cut()),
        "stream just ends": Reply(start, End()),
    }


class Provider:
    """A responder for the loopback server. Every `period`th turn meets the next kind of trouble."""

    def __init__(self, seed, period, stall_seconds):
        self.period, self.stall_seconds = period, stall_seconds
        self.chance = random.Random(seed)
        self.order = self.chance.sample(list(troubles("", 0)), k=len(troubles("", 0)))
        self.dealt = Counter()
        self.asked = set()
        #: The size of each chat request, in the provider's own tokens.
        self.sizes = []
        self.last_summary_at = 0

    def __call__(self, request):
        if request.kind == "chat":
            return self._chat(request)
        if request.kind == "summary":
            self.last_summary_at = time.monotonic()
        if self.chance.random() < 0.5 / self.period:
            return self._trouble(self.chance.choice(self.order), "{", "in the background")
        return None

    def _chat(self, request):
        self.sizes.append(request.tokens)
        turn = int(TAG.findall(request.last)[-1])
        again = turn in self.asked
        self.asked.add(turn)
        if again or turn % self.period:
            return words(turn)
        kind = self.order[turn // self.period % len(self.order)]
        return self._trouble(kind, words(turn, 10), "in a reply")

    def _trouble(self, kind, start, where):
        self.dealt[f"{kind} {where}"] += 1
        return troubles(start, self.stall_seconds)[kind]
