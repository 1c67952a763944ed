"""Making requests to the summariser, and keeping a record of each."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import BaseModel

from compaction.inputs import Setup, Summariser, SummariserDown
from compaction.memory import Tier
from compaction.messages import Text
from compaction.outcomes import Call
from compaction.request import Block, Completion, Request, Turn, Usage
from compaction.summariser.answers import Refused, parse, schema
from compaction.tokens import count

#: The share of the window that is used, since the token ratio is only an estimate.
_SAFE_SHARE = 0.9
_LEAST_PIECE = 200


@dataclass
class Asker:
    summariser: Summariser
    setup: Setup
    on_call: Callable[[Call], None] | None = None
    calls: list[Call] = field(default_factory=list)

    @property
    def facts_room(self) -> int:
        """How many tokens of known facts a request may list."""
        return min(self.summariser.window, self.setup.policy.piece_tokens) // 10

    def request(
        self, form: type[BaseModel], prompt: str, kinds: Iterable[str], sections: Iterable[str]
    ) -> Request:
        """The form is spelled out in the prompt too, for servers without structured output."""
        wanted = schema(form, kinds)
        spelled = json.dumps(wanted, separators=(",", ":"))
        return Request(
            system=f"{prompt}\n\nAnswer with one JSON object that follows this schema:\n{spelled}",
            turns=(Turn("user", (Block(Text("\n\n".join(filter(None, sections)))),)),),
            max_output=min(self.setup.policy.summariser_output_tokens, self.summariser.window // 4),
            schema=wanted,
        )

    def room(self, bare: Request) -> int:
        """How much transcript, by `tokens.count`, can be added to this request."""
        usable = self.summariser.window * _SAFE_SHARE - bare.max_output
        ratio = self.setup.token_ratio
        parts = (block.part for turn in bare.turns for block in turn.blocks)
        taken = count(bare.system) + sum(count(p.text) for p in parts if isinstance(p, Text))
        room = int(min(usable / ratio - taken, self.setup.policy.piece_tokens / ratio))
        if room < _LEAST_PIECE:
            raise Refused("The summariser's window is too small for its prompt and the summary.")
        return room

    @contextmanager
    def ask[Answer: BaseModel](
        self, form: type[Answer], request: Request, tier: Tier | None
    ) -> Iterator[Answer]:
        """The answer. If the block raises `Refused`, the call is recorded as refused."""
        started = time.monotonic()
        completion, error = Completion("", None, Usage()), ""
        try:
            completion = self.summariser.complete(request)
            yield parse(form, completion)
        except (Refused, SummariserDown) as failure:
            error = explain(failure)
            raise
        finally:
            seconds = time.monotonic() - started
            self.calls.append(
                Call(tier, request, completion.text, completion.usage, seconds, error)
            )
            if self.on_call:
                self.on_call(self.calls[-1])


def explain(failure: Refused | SummariserDown) -> str:
    return str(failure) or "The summariser gave no answer."
