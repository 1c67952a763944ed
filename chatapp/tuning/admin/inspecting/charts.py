"""Charts as plain data, which static/admin-extra/inspecting.js draws. A colour is a CSS name."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date
from typing import Any

from django.urls import reverse

from chatapp.memory.models import Policy
from chatapp.tuning.inspection.figures import Figures
from chatapp.tuning.inspection.measures import TURN_BANDS, WAIT_BANDS, Measure
from chatapp.tuning.inspection.timeline import Turn
from chatapp.tuning.templatetags.figures import duration
from compaction.manifest import Sizes

Chart = dict[str, Any]

TURN_LABELS = [
    *(f"{low + 1}–{high}" for low, high in zip((0, *TURN_BANDS), TURN_BANDS, strict=False)),
    f"{TURN_BANDS[-1] + 1}+",
]
_WAIT_LABELS = [*(f"≤ {duration(bound)}" for bound in WAIT_BANDS), "longer"]
#: There are this many colours for policies. The busiest get them.
_POLICIES_DRAWN = 6
#: A full history this many times the context would flatten it, and gets an axis of its own.
_DWARFS = 6


def timeline(turns: Sequence[Turn]) -> Chart:
    sizes = [turn.manifest.value.sizes for turn in turns]
    full = [turn.full_size for turn in turns]
    largest = max((size.total for size in sizes), default=0)
    own_axis = max(filter(None, full), default=0) > _DWARFS * largest
    return {
        "labels": [turn.number for turn in turns],
        "x": "Turn",
        "unit": "tokens",
        "series": [
            *(
                _series(part.name.capitalize(), part.name, [getattr(s, part.name) for s in sizes])
                for part in fields(Sizes)
            ),
            _series(
                "Full history (right axis)" if own_axis else "Full history",
                "full",
                full,
                kind="line",
                right=own_axis,
            ),
            _series(
                "Signal",
                "signal",
                [size.total if t.fired else None for t, size in zip(turns, sizes, strict=True)],
                kind="point",
                notes=[", ".join(turn.fired) for turn in turns],
            ),
        ],
        "marks": [
            {
                "at": at,
                "label": f"{compaction}: {compaction.get_trigger_display()}, {compaction.tier}",
                "link": reverse("admin:memory_compaction_change", args=[compaction.pk]),
            }
            for at, turn in enumerate(turns)
            for compaction in turn.compactions
        ],
    }


def costs(days: Sequence[date], found: Mapping[date, Figures]) -> Chart:
    daily = [found[day] for day in days]
    return {
        "labels": [f"{day.day} {day:%b}" for day in days],
        "unit": "dollars",
        "series": [
            _series("Replies", "recent", [day.cost - day.summariser_cost for day in daily]),
            _series("Summariser", "summary", [day.summariser_cost for day in daily]),
            _series("With the full history", "full", [day.full_cost for day in daily], kind="line"),
        ],
    }


def tidies(figures: Figures) -> Chart:
    counts = figures.compactions
    triggers = list(dict.fromkeys(trigger for trigger, _ in counts))
    tiers = dict.fromkeys(tier for _, tier in counts)
    return {
        "labels": [trigger.replace("_", " ") for trigger in triggers],
        "sideways": True,
        "series": [
            _series(tier, f"series-{n}", [counts.get((trigger, tier), 0) for trigger in triggers])
            for n, tier in enumerate(tiers)
        ],
    }


def waits(policies: Mapping[Policy, Figures]) -> Chart:
    lines = [_series(name, colour, figures.waits) for name, colour, figures in _drawn(policies)]
    return {"labels": _WAIT_LABELS, "series": lines}


def quality(policies: Mapping[Policy, Figures], measure: Measure) -> Chart:
    return {
        "labels": TURN_LABELS,
        "x": "Turn",
        "unit": "share",
        "series": [
            _series(name, colour, figures.rates_by_turn(measure), kind="line")
            for name, colour, figures in _drawn(policies)
        ],
    }


def _drawn(policies: Mapping[Policy, Figures]) -> list[tuple[str, str, Figures]]:
    busiest = list(policies.items())[:_POLICIES_DRAWN]
    return [(str(policy), f"series-{n}", figures) for n, (policy, figures) in enumerate(busiest)]


def _series(
    label: str, colour: str, values: Sequence[float | None], kind: str = "bar", **more: Any
) -> Chart:
    return {"label": label, "colour": colour, "values": values, "kind": kind, **more}
