"""The figures of a run, and their Markdown tables."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    #: Ours may be at most the peer's figure divided by this. None if the row is judged otherwise.
    times_better: int | None
    #: Open WebUI 0.12.4 on two cores, as published.
    published: float
    source: str = "published"


@dataclass
class Figure:
    label: str
    samples: Sequence[float]
    unit: str = "ms"
    target: Target | None = None
    #: The most that the median may be, where that does not depend on the peer.
    limit: float | None = None
    failures: int = 0
    note: str = ""
    peer: Figure | None = field(default=None, init=False)

    @property
    def median(self) -> float:
        return statistics.median(self.samples) if self.samples else float("inf")

    @property
    def share(self) -> float | None:
        if self.peer and self.peer.samples:
            return self.median / self.peer.median
        return self.median / self.target.published if self.target else None

    @property
    def met(self) -> bool | None:
        if self.limit is not None:
            return self.median <= self.limit
        if self.target and self.target.times_better and self.share is not None:
            return not self.failures and self.share <= 1 / self.target.times_better
        return None

    def __str__(self) -> str:
        tried = len(self.samples) + self.failures
        failed = f", {self.failures} of {tried} failed" if self.failures else ""
        median = f"{_number(self.median)} {self.unit}" if self.samples else "no figure"
        return median + failed


def pair(ours: Iterable[Figure], theirs: Iterable[Figure]) -> None:
    """Under load the peer is judged on PostgreSQL: on SQLite, its slowest replies fail."""
    by_label = {figure.label: figure for figure in theirs}
    for figure in ours:
        own = by_label.get(figure.label)
        figure.peer = by_label.get(figure.label.replace("SQLite", "PostgreSQL"), own)
        if own and own is not figure.peer:
            figure.note = f"Against Open WebUI on PostgreSQL. On SQLite: {own}."


def comparison(figures: Iterable[Figure]) -> str:
    heads = ["", "Tidy Chat", "Range", "Open WebUI", "Share", "Target", "Result", "Note"]
    return _table(heads, [_compared(figure) for figure in figures])


def listing(figures: Iterable[Figure]) -> str:
    rows = [[figure.label, str(figure), _range(figure), figure.note] for figure in figures]
    return _table(["", "Tidy Chat", "Range", "Note"], rows)


def _compared(figure: Figure) -> list[str]:
    target, peer, goal = figure.target, "", ""
    if figure.peer:
        peer = f"{figure.peer} (measured) "
    if target and not (figure.peer and figure.peer.samples):
        peer += f"{_number(target.published)} {figure.unit} ({target.source})"
    if figure.limit is not None:
        goal = f"{_number(figure.limit)} {figure.unit}"
    elif target and target.times_better:
        goal = f"1/{target.times_better}"
    share = ""
    if figure.share and figure.samples:
        share = f"1/{1 / figure.share:.1f}" if figure.share < 1 else f"{figure.share:.1f} times"
    result = {True: "met", False: "**missed**", None: ""}[figure.met]
    return [
        figure.label,
        str(figure),
        _range(figure),
        peer.strip(),
        share,
        goal,
        result,
        figure.note,
    ]


def _range(figure: Figure) -> str:
    if len(samples := figure.samples) < 2:
        return ""
    return f"{_number(min(samples))} to {_number(max(samples))}, n={len(samples)}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])
