"""What a replay with a real model is likely to cost, and holding it to its cap."""

from collections.abc import Sequence
from decimal import Decimal

from django.db.models import F

from chatapp.accounts.limits import within_quota
from chatapp.accounts.refusal import Refused
from chatapp.llm import catalog, completions, ledger
from chatapp.llm.models import Price, Purpose
from chatapp.tuning.lab import blanks, contenders
from chatapp.tuning.lab.samples import Words
from chatapp.tuning.models.replays import Contender, Replay, Sample
from compaction.budget import limits
from compaction.inputs import Setup
from compaction.replay.caching import prefixes
from compaction.request import Completion, Request, Usage
from compaction.tokens import count

# Typical sizes in tokens, for the estimate.
_SCHEMA = 700
_FACTS_ANSWER = 150
_SUMMARY_ANSWER = 800
_PROBE_ANSWER = 100
# For the cap: more than any model counts for one of our tokens, and a request's framing.
_MOST_RATIO = 2.0
_MOST_FRAMING = 2_000
_MOST_THINKING = 4_000


class CapReached(Exception):
    pass


def complete(replay: Replay, request: Request, model: str) -> Completion:
    """Raises `CapReached` rather than make a call that could pass the cap.

    The most that it could cost is set aside first, so the cap holds even if the worker dies.
    """
    if replay.created_by_id and not within_quota(replay.created_by_id):
        raise Refused("The person who set it up has used today's allowance.")
    size = prefixes(request, _MOST_RATIO)[-1].tokens + _MOST_FRAMING
    output = request.max_output + _MOST_THINKING * catalog.model(model).thinks
    most = max(
        ledger.cost(model, Usage(input=size, output=output)),
        ledger.cost(model, Usage(cache_write=size, output=output)),
    )
    row = Replay.objects.filter(pk=replay.pk)
    if not row.filter(spent__lte=F("cap") - most).update(spent=F("spent") + most):
        raise CapReached
    cost = Decimal(0)
    try:
        answer = completions.complete(
            request, model, purpose=Purpose.REPLAY, user_id=replay.created_by_id
        )
        cost = ledger.cost(model, answer.usage)
        return answer
    finally:
        row.update(spent=F("spent") - most + cost)


def estimate(replay: Replay, field: Sequence[Contender], samples: Sequence[Sample]) -> Decimal:
    """In dollars, with no help from the prompt cache."""
    prices = Price.objects.in_bulk(field_name="model")
    probes = [_probes(sample) if replay.ask_probes else 0 for sample in samples]
    total = Decimal(0)
    for contender in field:
        setup = contenders.setup_for(contenders.policy_of(contender), use_model=True)
        tidy, chat = prices.get(catalog.tidy_name(setup.policy)), prices.get(setup.model.name)
        for sample, asked in zip(samples, probes, strict=True):
            if tidy and contender.baseline in ("", Contender.Baseline.SUMMARY):
                total += tidy.cost(_summarising(sample, setup), context=1)
            if chat:
                total += 2 * asked * chat.cost(_answering(sample, setup, contender.baseline))
    return total


def _probes(sample: Sample) -> int:
    return min(blanks.MOST, sample.turns) if sample.blanks is None else len(Words(sample).probes)


def _summarising(sample: Sample, setup: Setup) -> Usage:
    """The chat is read once for facts and, as far as it is tidied, once for the summary."""
    policy, sizes, ratio = setup.policy, limits(setup), setup.token_ratio
    tokens = sample.tokens * ratio
    readings = sample.turns // policy.facts_every_turns
    step = max(1, policy.least_step, sizes.soft - sizes.summary - sizes.recent // 2)
    tidies = min(sample.turns, 1 + (tokens - sizes.soft) // step) if tokens > sizes.soft else 0
    facts_prompt = count(policy.facts_prompt) * ratio + _SCHEMA
    summary_prompt = count(policy.summary_prompt) * ratio + facts_prompt + sizes.summary
    read = tokens * (bool(readings) + bool(tidies))
    return Usage(
        input=round(read + readings * facts_prompt + tidies * summary_prompt),
        output=round(readings * _FACTS_ANSWER + tidies * _SUMMARY_ANSWER),
    )


def _answering(sample: Sample, setup: Setup, baseline: str) -> Usage:
    sizes = limits(setup)
    room = {"full": setup.model.window, "window": sizes.budget}.get(baseline, sizes.soft)
    return Usage(input=min(room, round(sample.tokens * setup.token_ratio)), output=_PROBE_ANSWER)
