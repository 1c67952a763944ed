"""The dashboard's figures, summed from the running totals. No message is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate

from django.db.models import QuerySet, Sum

from chatapp.memory.models import Attempt, Policy
from chatapp.tuning.inspection.measures import PER_DOLLAR, TURN_BANDS, WAIT_BANDS, Measure
from chatapp.tuning.models.figures import Total
from compaction.memory import Tier

#: Tiers that write no summary.
STOP_GAPS = (Tier.PROVISIONAL, Tier.MASK)


@dataclass
class Figures:
    """A share is None where there is nothing to take it of."""

    #: For each measure, the amount by detail.
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def total(self, measure: Measure) -> int:
        return self.counts[measure].total()

    @property
    def replies(self) -> int:
        return self.total(Measure.REPLIES)

    @property
    def tokens(self) -> int:
        return self.total(Measure.SENT) + self.total(Measure.SUMMARISER_TOKENS)

    @property
    def full_tokens(self) -> int:
        return self.total(Measure.FULL_SENT)

    @property
    def tokens_saved(self) -> int:
        return self.full_tokens - self.tokens

    @property
    def tokens_saved_share(self) -> float | None:
        return _share(self.tokens_saved, self.full_tokens)

    @property
    def summariser_cost(self) -> float:
        return self.total(Measure.SUMMARISER_COST) / PER_DOLLAR

    @property
    def cost(self) -> float:
        return self.total(Measure.COST) / PER_DOLLAR + self.summariser_cost

    @property
    def full_cost(self) -> float:
        return self.total(Measure.FULL_COST) / PER_DOLLAR

    @property
    def money_saved(self) -> float:
        return self.full_cost - self.cost

    @property
    def money_saved_share(self) -> float | None:
        return _share(self.money_saved, self.full_cost)

    @property
    def cache_hits(self) -> float | None:
        return _share(self.total(Measure.CACHED), self.total(Measure.SENT))

    @property
    def stale_bulk(self) -> float | None:
        return _share(self.total(Measure.STALE_BULK), self.total(Measure.PROMPT))

    @property
    def compactions(self) -> dict[tuple[str, str], int]:
        """By trigger and tier, the commonest first."""
        counted = ((key.partition(" "), n) for key, n in self.counts[Measure.TIDIES].most_common())
        return {(trigger, tier): n for (trigger, _, tier), n in counted}

    @property
    def tidies(self) -> int:
        return sum(n for (_, tier), n in self.compactions.items() if tier not in STOP_GAPS)

    @property
    def attempts(self) -> int:
        return self.total(Measure.ATTEMPTS)

    @property
    def failures(self) -> int:
        return self.counts[Measure.ATTEMPTS][Attempt.Result.FAILED]

    @property
    def waits(self) -> list[int]:
        """How many first tokens came in each band of time."""
        return [self.counts[Measure.WAITS][str(band)] for band in range(len(WAIT_BANDS) + 1)]

    @property
    def mean_wait(self) -> float | None:
        return _share(self.total(Measure.WAITED_MS), self.total(Measure.WAITS))

    @property
    def most_wait_within(self) -> int | None:
        """The end of the band by which 95% of first tokens had come."""
        enough = 0.95 * self.total(Measure.WAITS)
        so_far = zip(WAIT_BANDS, accumulate(self.waits), strict=False)
        return next((bound for bound, count in so_far if count >= enough > 0), None)

    def by_turn(self, measure: Measure) -> list[int]:
        return [self.counts[measure][str(band)] for band in range(len(TURN_BANDS) + 1)]

    def rates_by_turn(self, measure: Measure) -> list[float | None]:
        return list(map(_share, self.by_turn(measure), self.by_turn(Measure.REPLIES), strict=True))


def by_policy(totals: QuerySet[Total]) -> dict[Policy, Figures]:
    """The busiest first."""
    found: defaultdict[int, Figures] = defaultdict(Figures)
    sums = totals.values_list("policy", "measure", "detail").annotate(Sum("amount"))
    for policy_id, measure, detail, amount in sums:
        found[policy_id].counts[measure][detail] = int(amount)
    policies = Policy.objects.defer("settings").in_bulk(found)
    return {policies[pk]: found[pk] for pk in sorted(found, key=lambda pk: -found[pk].replies)}


def costs_by_day(totals: QuerySet[Total]) -> defaultdict[date, Figures]:
    found: defaultdict[date, Figures] = defaultdict(Figures)
    costs = totals.filter(measure__in=[Measure.COST, Measure.FULL_COST, Measure.SUMMARISER_COST])
    for day, measure, amount in costs.values_list("day", "measure").annotate(Sum("amount")):
        found[day].counts[measure][""] = int(amount)
    return found


def together(parts: Iterable[Figures]) -> Figures:
    whole = Figures()
    for part in parts:
        for measure, amounts in part.counts.items():
            whole.counts[measure].update(amounts)
    return whole


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
