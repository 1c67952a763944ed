"""How many tokens a request may carry, and each of its parts."""

from dataclasses import dataclass

from compaction.inputs import Setup

# The policy's reserves are stated for a window of this size, and scale down below it.
_FULL_WINDOW = 200_000
# A reply gets at most a quarter of the window.
_OUTPUT_SHARE = 0.25
_RATIO_RANGE = (0.5, 4.0)
# A request of this many tokens moves the ratio halfway. A short one is mostly the provider's own
# framing, and says little about text.
_HALF_WEIGHT = 1_000
_CLOSE_ENOUGH = 0.95


@dataclass(frozen=True, slots=True)
class Limits:
    """In the model's tokens."""

    #: The hard limit.
    budget: int
    #: The soft threshold, before it is adapted to the chat.
    soft: int
    #: What the real window takes. Only a document or an outsize message goes past the budget.
    ceiling: int
    #: As `tokens.count` counts, so that calibration never moves the cut and empties the cache.
    opening: int
    facts: int
    further_facts: int
    summary: int
    recall: int
    recent: int
    pins: int
    restored: int


def limits(setup: Setup) -> Limits:
    policy, window = setup.policy, setup.model.window
    ceiling = window - output_reserve(setup, long=True)
    reserves = (policy.summary_reserve + policy.window_buffer) * min(1, window / _FULL_WINDOW)
    budget = int(min(policy.budget, window * policy.window_share, window - reserves, ceiling))
    recall = min(policy.recall_tokens, int(budget * policy.recall_share))
    return Limits(
        budget=budget,
        soft=round(budget * policy.soft_threshold),
        ceiling=ceiling,
        opening=min(policy.opening_tokens, int(budget * policy.opening_share)),
        facts=int(budget * policy.facts_share),
        further_facts=int(budget * policy.further_facts_share),
        summary=int(budget * policy.summary_share),
        recall=recall if policy.recall else 0,
        recent=int(budget * policy.recent_share),
        pins=int(budget * policy.pins_share),
        restored=min(policy.restored_tokens, int(budget * policy.restored_share)),
    )


def output_reserve(setup: Setup, *, long: bool) -> int:
    policy, model = setup.policy, setup.model
    wanted = policy.long_output_tokens if long else policy.output_tokens
    if model.thinks:
        wanted += policy.thinking_tokens
    return min(wanted, model.max_output, int(model.window * _OUTPUT_SHARE))


def calibrate(ratio: float, estimated: int, reported: int) -> float:
    """The next token ratio, after a request that was `estimated` with this one.

    A slight overestimate is left alone, so that the ratio comes to rest on the safe side.
    """
    if estimated <= 0 or reported <= 0 or _CLOSE_ENOUGH <= reported / estimated <= 1:
        return ratio
    observed = ratio * reported / estimated
    weight = estimated / (estimated + _HALF_WEIGHT)
    least, most = _RATIO_RANGE
    return min(most, max(least, ratio + weight * (observed - ratio)))
