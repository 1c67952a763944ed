"""Ways to choose a request's context: the engine, and the plain ones to compare it with."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Protocol

from compaction import context, words
from compaction.inputs import Setup
from compaction.memory import Fact
from compaction.messages import Message, Text
from compaction.replay.session import Session
from compaction.replay.transcript import Transcript
from compaction.request import Block, Request, Turn, Usage
from compaction.tokens import count

_OUTPUT_TOKENS = 4_000


class Strategy(Protocol):
    """Good for one chat."""

    def ask(self, text: str, at: datetime) -> Request | None:
        """None when the message cannot be sent."""

    def answer(self, text: str, at: datetime) -> None: ...

    def probe(self, question: str, at: datetime) -> Request | None:
        """Like `ask`, but with no effect."""

    @property
    def tidies(self) -> int: ...

    @property
    def summariser_usage(self) -> Usage: ...

    @property
    def facts(self) -> Sequence[Fact]: ...

    @property
    def token_ratio(self) -> float: ...


class Engine:
    def __init__(self, setup: Setup, pinned_prompt: str = "") -> None:
        self.session = Session(setup, pinned_prompt)
        self.token_ratio = setup.token_ratio

    def ask(self, text: str, at: datetime) -> Request | None:
        try:
            return self.session.ask(text, at).request
        except context.TooLarge:
            return None

    def answer(self, text: str, at: datetime) -> None:
        self.session.answer(text, at)

    def probe(self, question: str, at: datetime) -> Request | None:
        try:
            return self.session.probe(question, at).request
        except context.TooLarge:
            return None

    @property
    def tidies(self) -> int:
        return self.session.progress.tidies

    @property
    def summariser_usage(self) -> Usage:
        return sum((call.usage for call in self.session.calls), Usage())

    @property
    def facts(self) -> Sequence[Fact]:
        return self.session.facts


class FullHistory:
    """Everything, every time. The baselines cache ideally: each request is marked at its end."""

    def __init__(self, token_ratio: float = 1.0) -> None:
        self.token_ratio = token_ratio
        self.tidies = 0
        self.summariser_usage = Usage()
        self.facts: Sequence[Fact] = ()
        self._transcript = Transcript()

    def ask(self, text: str, at: datetime) -> Request:
        request = self.probe(text, at)
        self._transcript.add("user", text, at)
        return request

    def answer(self, text: str, at: datetime) -> None:
        self._transcript.add("assistant", text, at)

    def probe(self, question: str, at: datetime) -> Request:
        messages = [*self._transcript.messages, self._transcript.draft("user", question, at)]
        turns = [
            Turn(role, tuple(Block(part) for message in run for part in message.parts))
            for role, run in groupby(self._sent(messages), key=lambda message: message.role)
        ]
        if blocks := turns[-1].blocks:
            turns[-1] = Turn("user", (*blocks[:-1], replace(blocks[-1], cache=True)))
        return Request(system="", turns=tuple(turns), max_output=_OUTPUT_TOKENS)

    def _sent(self, messages: list[Message]) -> list[Message]:
        return messages

    def _last_turns(self, messages: list[Message], tokens: float) -> list[Message]:
        """As many as fit, from a message of the person's; the last such message in any case."""
        first, room = None, tokens / self.token_ratio
        for at in reversed(range(len(messages))):
            room -= messages[at].tokens
            if room < 0 and first is not None:
                break
            if messages[at].role == "user":
                first = at
        return messages[first:]


class SlidingWindow(FullHistory):
    """The last turns that fit a budget."""

    def __init__(self, budget: int, token_ratio: float = 1.0) -> None:
        super().__init__(token_ratio)
        self._budget = budget

    def _sent(self, messages: list[Message]) -> list[Message]:
        return self._last_turns(messages, self._budget)


class SummariseNearLimit(FullHistory):
    """At `limit` tokens, summarise all but the last `keep` share of them.

    No model runs. Its input is charged for, and the first sentences of the person's newest
    summarised messages take the summary's place.
    """

    def __init__(
        self,
        limit: int = 80_000,
        keep: float = 0.4,
        summary_tokens: int = 1_000,
        token_ratio: float = 1.0,
    ) -> None:
        super().__init__(token_ratio)
        self._limit, self._keep, self._summary_tokens = limit, keep, summary_tokens
        self._summary: list[Message] = []
        self._first = 0

    def answer(self, text: str, at: datetime) -> None:
        super().answer(text, at)
        sent = self._sent(self._transcript.messages)
        size = _tokens(sent) * self.token_ratio
        if size >= self._limit:
            kept = self._last_turns(sent[len(self._summary) :], size * self._keep)
            self._first = kept[0].depth
            self._summary = self._summarised(self._transcript.messages[: self._first])
            self.summariser_usage += Usage(input=round(size - _tokens(kept) * self.token_ratio))
            self.tidies += 1

    def _sent(self, messages: list[Message]) -> list[Message]:
        return self._summary + messages[self._first :]

    def _summarised(self, messages: list[Message]) -> list[Message]:
        lines: list[str] = []
        room = self._summary_tokens / self.token_ratio
        for message in reversed(messages):
            if message.role == "user" and message.parts:
                line = message.text[slice(*words.sentences(message.text)[0])]
                if (room := room - count(line) - 1) < 0:
                    break
                lines.insert(0, line)
        if not lines:
            return []
        text = "\n".join(lines)
        return [replace(messages[0], role="user", parts=(Text(text),), tokens=count(text))]


def _tokens(messages: list[Message]) -> int:
    return sum(message.tokens for message in messages)
