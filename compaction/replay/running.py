"""Feeding one chat to a strategy turn by turn, then asking its probes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Literal

from compaction.chatfile import Chat
from compaction.replay.caching import PromptCache, prefixes
from compaction.replay.results import ProbeResult, Result, judge, turns_ago
from compaction.replay.strategies import Strategy
from compaction.request import Request, Usage

_PROBE_DELAY = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Step:
    """One of the person's messages, or one probe, has been dealt with."""

    kind: Literal["turn", "probe"]
    #: From 0, within its chat and kind.
    number: int
    #: None when the message was too large to send.
    request: Request | None
    #: So far in this chat, for a cap on spending.
    summariser_usage: Usage


def steps(chat: Chat) -> int:
    """How many steps a replay of this chat reports."""
    return sum(message.role == "user" for message in chat.messages) + len(chat.probes)


def replay(
    chat: Chat, strategy: Strategy, on_step: Callable[[Step], bool | None] | None = None
) -> Result:
    """`on_step` cancels by returning False; the result then covers what was done."""
    run = _Run(chat, strategy)
    cancelled = any(on_step and on_step(step) is False for step in run.steps())
    return replace(run.result(), unfinished=int(cancelled))


class _Run:
    def __init__(self, chat: Chat, strategy: Strategy) -> None:
        self.chat, self.strategy = chat, strategy
        self.caches = PromptCache(), PromptCache(lifetime=None)
        self.usages: list[list[Usage]] = []
        self.probes: list[ProbeResult] = []
        self.refused = 0

    def steps(self) -> Iterator[Step]:
        times = _times(self.chat)
        for message, at in zip(self.chat.messages, times[1:], strict=True):
            if message.role == "user":
                yield self._turn(message.content, at)
            else:
                self.strategy.answer(message.content, at)
        for number in range(len(self.chat.probes)):
            yield self._probe(number, times[-1] + _PROBE_DELAY)

    def result(self) -> Result:
        asked = {words for probe in self.chat.probes for words in (*probe.expect, *probe.stale)}
        filler = {
            depth
            for depth, message in enumerate(self.chat.messages)
            if asked and message.role == "user" and not any(w in message.content for w in asked)
        }
        return Result(
            chats=1,
            probes=tuple(self.probes),
            sizes=tuple(usage.context for usage, _ in self.usages),
            refused=self.refused,
            tidies=self.strategy.tidies,
            usage=sum((usage for usage, _ in self.usages), Usage()),
            warm_usage=sum((warm for _, warm in self.usages), Usage()),
            summariser_usage=self.strategy.summariser_usage,
            facts=len(self.strategy.facts),
            filler=len(filler),
            filler_pinned=len(filler & {fact.depth for fact in self.strategy.facts}),
        )

    def _turn(self, text: str, at: datetime) -> Step:
        number = len(self.usages) + self.refused
        request = self.strategy.ask(text, at)
        if request and (blocks := prefixes(request, self.strategy.token_ratio)):
            self.usages.append([cache.send(blocks, at) for cache in self.caches])
        else:
            self.refused += 1
        return Step("turn", number, request, self.strategy.summariser_usage)

    def _probe(self, number: int, at: datetime) -> Step:
        probe = self.chat.probes[number]
        request = self.strategy.probe(probe.question, at)
        if probe.expect:
            tokens = prefixes(request, self.strategy.token_ratio)[-1].tokens if request else 0
            ago = turns_ago(probe, self.chat.messages)
            self.probes.append(ProbeResult(number, *judge(probe, request), ago, tokens))
        return Step("probe", number, request, self.strategy.summariser_usage)


def _times(chat: Chat) -> list[datetime]:
    """When the chat began, then each message's time. One without follows the one before at once."""
    given = [message.created_at for message in chat.messages]
    start = next(filter(None, given), None) or datetime.now(UTC)
    return list(accumulate(given, lambda before, at: at or before, initial=start))
