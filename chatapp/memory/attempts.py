"""The record of each tidy and each reading for facts, and the count of failures in a row."""

import time
from collections.abc import Iterable
from decimal import Decimal
from uuid import UUID

from django.utils import timezone

from chatapp.llm import ledger
from chatapp.llm.summariser import ModelSummariser
from chatapp.memory import stored
from chatapp.memory.changing import changing
from chatapp.memory.models import Attempt, Memory
from chatapp.memory.standpoint import Standpoint
from compaction.inputs import Setup
from compaction.outcomes import Outcome


def describe(outcome: Outcome, at: Standpoint, setup: Setup, trigger: str, began: float) -> Attempt:
    model = setup.summariser.model_name if isinstance(setup.summariser, ModelSummariser) else ""
    skipped = trigger and not outcome.compaction
    result = Attempt.Result.SKIPPED if skipped else Attempt.Result.DONE
    return Attempt(
        chat=at.chat,
        policy=at.policy,
        trigger=trigger,
        result=Attempt.Result.FAILED if outcome.error else result,
        error=outcome.error,
        model=model if outcome.calls else "",
        calls=[stored.dump(call) for call in outcome.calls],
        refusals=[stored.dump(refusal) for refusal in outcome.refusals],
        input_tokens=sum(call.usage.context for call in outcome.calls),
        output_tokens=sum(call.usage.output for call in outcome.calls),
        cost=sum((ledger.cost(model, call.usage) for call in outcome.calls), Decimal(0)),
        seconds=time.monotonic() - began,
    )


def conclude(attempt: Attempt, memory: Memory, depth: int) -> None:
    if attempt.trigger or attempt.model:
        attempt.save()
    if attempt.trigger:
        memory.last_tidy_at, memory.last_result = depth, attempt.result
    if attempt.compaction:
        memory.tidies += 1
        memory.undone_at = None
    if attempt.result == Attempt.Result.FAILED:
        memory.failures_in_a_row += 1
        memory.last_failure = timezone.now()
    elif attempt.model:
        memory.failures_in_a_row = 0


def abandon(attempt: Attempt) -> None:
    """Keep what it cost and none of its text: the change that overtook it may be a deletion."""
    attempt.result, attempt.calls, attempt.refusals = Attempt.Result.OVERTAKEN, [], []
    attempt.save()


def reset_breaker(chat_ids: Iterable[UUID]) -> None:
    for chat_id in chat_ids:
        with changing(chat_id) as memory:
            memory.failures_in_a_row, memory.last_failure = 0, None
