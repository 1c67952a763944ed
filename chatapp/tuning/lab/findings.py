"""A replay's figures, over the chats that every contender has finished."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.utils.functional import cached_property

from chatapp.memory import stored
from chatapp.tuning.lab.bench import Answer
from chatapp.tuning.models.replays import Contender, Replay, Run
from compaction.replay import Result

#: The last turn of each band but the last, which is open.
_BANDS = (5, 10, 25, 50, 100, 250, 500, 1_000)


@dataclass
class Score:
    """One contender's, added up."""

    contender: Contender
    result: Result = field(default_factory=Result)
    answers: list[Answer] = field(default_factory=list)
    dollars: float = 0
    #: No other contender keeps at least as much for less, or more for the same.
    best: bool = False

    @property
    def cost(self) -> float:
        """Dollars for a hundred turns."""
        return 100 * self.dollars / max(1, self.result.turns)

    @property
    def tidies(self) -> float:
        """In a hundred turns."""
        return 100 * self.result.tidies / max(1, self.result.turns)

    @property
    def tokens(self) -> int:
        """In a turn's request, on average."""
        return round(sum(self.result.sizes) / max(1, len(self.result.sizes)))

    @property
    def accuracy(self) -> float | None:
        final = [answer.right for answer in self.answers if answer.at_end]
        return sum(final) / len(final) if final else None


@dataclass(frozen=True)
class Curves:
    """A share for each contender in each band of turns that has probes."""

    bands: list[str]
    counts: list[int]
    shares: list[list[float | None]]


@dataclass(frozen=True)
class Miss:
    sample_id: int
    #: Its position among its chat's probes.
    number: int
    turns_ago: int | None
    by: list[Contender]


class Findings:
    def __init__(self, replay: Replay) -> None:
        scores = {each.pk: Score(each) for each in replay.contenders.select_related("policy")}
        runs = list(Run.objects.filter(contender__replay=replay).order_by("sample", "contender"))
        finished = Counter(run.sample_id for run in runs)
        self._results: list[tuple[int, Contender, Result]] = []
        for run in (run for run in runs if finished[run.sample_id] == len(scores)):
            score, result = scores[run.contender_id], stored.load(Result, run.result)
            score.result += result
            score.answers += (Answer(*answer) for answer in run.answers)
            score.dollars += run.cost
            self._results.append((run.sample_id, score.contender, result))
        self.scores = list(scores.values())
        #: The same chats, turns and probes stand behind every score.
        self.basis = self.scores[0].result
        #: Where the model has no price, tokens stand in for cost.
        self.priced = all(score.dollars for score in self.scores)
        self._mark_best()

    def outlay(self, score: Score) -> float:
        return score.cost if self.priced else score.tokens

    @cached_property
    def retention(self) -> Curves:
        """By how many turns ago the thing was said."""
        return _curves(
            [(p.turns_ago, p.kept) for p in score.result.probes if p.turns_ago]
            for score in self.scores
        )

    @cached_property
    def accuracy(self) -> Curves:
        """By the turn at which the model was asked."""
        return _curves([(a.turn, a.right) for a in score.answers] for score in self.scores)

    @cached_property
    def misses(self) -> list[Miss]:
        """What a policy under test did not keep."""
        found: dict[tuple[int, int], Miss] = {}
        for sample_id, contender, result in self._results:
            for probe in result.probes:
                if not (probe.kept or contender.baseline):
                    miss = Miss(sample_id, probe.number, probe.turns_ago, [])
                    found.setdefault((sample_id, probe.number), miss).by.append(contender)
        return [found[key] for key in sorted(found)]

    def _mark_best(self) -> None:
        points = [(self.outlay(score), score.result.kept or 0) for score in self.scores]
        for score, (cost, kept) in zip(self.scores, points, strict=True):
            beaten = any(c <= cost and k >= kept and (c, k) != (cost, kept) for c, k in points)
            score.best = bool(kept) and not beaten


def _curves(series: Iterable[Sequence[tuple[int, bool]]]) -> Curves:
    tallies = []
    for points in series:
        tally = defaultdict(list)
        for turn, good in points:
            tally[bisect_left(_BANDS, turn)].append(good)
        tallies.append(tally)
    used = sorted({band for tally in tallies for band in tally})
    return Curves(
        bands=[_band(band) for band in used],
        counts=[max(len(tally[band]) for tally in tallies) for band in used],
        shares=[[sum(t[b]) / len(t[b]) if t[b] else None for b in used] for t in tallies],
    )


def _band(number: int) -> str:
    after = _BANDS[number - 1] if number else 0
    return f"{after + 1:,}–{_BANDS[number]:,}" if number < len(_BANDS) else f"over {after:,}"
