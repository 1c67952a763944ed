"""One contender on one chat. This runs in the lab's own process, with no database."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from chatapp.llm.embedding import OnnxEmbedder, Unhurried
from chatapp.priority import Pace
from chatapp.tuning.lab import blanks
from chatapp.tuning.lab.process import Line
from compaction.budget import limits
from compaction.chatfile import Chat, Said
from compaction.inputs import Setup
from compaction.replay import (
    Engine,
    FullHistory,
    Result,
    SlidingWindow,
    Step,
    Strategy,
    SummariseNearLimit,
    replay,
    steps,
)
from compaction.replay.results import turns_ago
from compaction.request import Completion, Request

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_REPORT_SECONDS = 0.5
_ANSWER_TOKENS = 400


@dataclass(frozen=True)
class Order:
    chat: Chat
    #: With no embedder or summariser, which do not travel between processes.
    setup: Setup
    baseline: str
    pinned_prompt: str
    embedding_model: str
    #: With none, the model-free compactor tidies.
    summariser_window: int | None
    ask_probes: bool
    pace: Pace = field(default_factory=Pace)


class Answer(NamedTuple):
    #: The turn at which the probe was asked, from 1.
    turn: int
    at_end: bool
    right: bool


def choose_blanks(line: Line, messages: Mapping[int, Said]) -> list[blanks.Blank]:
    return blanks.choose(messages)


def run(line: Line, order: Order) -> tuple[Result, list[Answer]]:
    examined = _Examined(_strategy(line, order), line, order)
    total, done, reported = steps(order.chat), 0, time.monotonic()

    def on_step(step: Step) -> None:
        nonlocal done, reported
        done += 1
        order.pace.give_way()
        if step.kind == "probe":
            examined.put(step.number, step.request, at_end=True)
        if time.monotonic() > reported + _REPORT_SECONDS:
            line.call_back("report", done / total)
            reported = time.monotonic()

    return replay(order.chat, examined, on_step), examined.answers


def _strategy(line: Line, order: Order) -> Strategy:
    setup, ratio = order.setup, order.setup.token_ratio
    sizes = limits(setup)
    if order.baseline == "full":
        return FullHistory(ratio)
    if order.baseline == "window":
        return SlidingWindow(sizes.budget, ratio)
    if order.summariser_window:
        setup = replace(setup, summariser=_Summariser(line, order.summariser_window))
    elif order.baseline == "summary":
        # The model-free compactor leaves out of its summary what it expects the facts to hold.
        return SummariseNearLimit(sizes.soft, summary_tokens=sizes.summary, token_ratio=ratio)
    if order.embedding_model:
        setup = replace(setup, embedder=_embedder(order.embedding_model, order.pace.signal))
    return Engine(setup, order.pinned_prompt)


class _Examined:
    """A strategy whose requests for probes are put to the model, if that was ordered.

    Each probe is put at the end, and once on the way, at a turn after its answer was last said.
    """

    def __init__(self, strategy: Strategy, line: Line, order: Order) -> None:
        self.answers: list[Answer] = []
        self._strategy, self._line, self._order = strategy, line, order
        self._turn = 1
        self._due = _on_the_way(order.chat) if order.ask_probes else {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._strategy, name)

    def ask(self, text: str, at: datetime) -> Request | None:
        for number in self._due.get(self._turn, ()):
            question = self._order.chat.probes[number].question
            self.put(number, self._strategy.probe(question, at), at_end=False)
        self._turn += 1
        return self._strategy.ask(text, at)

    def put(self, number: int, request: Request | None, *, at_end: bool) -> None:
        expect = self._order.chat.probes[number].expect
        if not (self._order.ask_probes and expect):
            return
        said = ""
        if request:
            brief = replace(request, tools=(), max_output=_ANSWER_TOKENS)
            said = self._line.call_back("answer", brief).casefold()
        self.answers.append(Answer(self._turn, at_end, all(w.casefold() in said for w in expect)))


def _on_the_way(chat: Chat) -> dict[int, list[int]]:
    """For a turn, the probes to put before it: each halfway from its answer to the end."""
    turns = sum(said.role == "user" for said in chat.messages)
    due = defaultdict(list)
    for number, probe in enumerate(chat.probes):
        if (ago := turns_ago(probe, chat.messages) or 0) > 1:
            due[turns + 1 - ago // 2].append(number)
    return due


@dataclass(frozen=True)
class _Summariser:
    line: Line
    window: int

    def complete(self, request: Request) -> Completion:
        completion: Completion = self.line.call_back("summarise", request)
        return completion


class _SharedEmbedder:
    """Every contender embeds the same passages of a chat, in the same batches."""

    def __init__(self, name: str, signal: Path) -> None:
        self._embed = lru_cache(maxsize=20_000)(Unhurried(OnnxEmbedder(name), Pace(signal)).embed)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed(tuple(texts)).copy()


_embedder = cache(_SharedEmbedder)
