"""The admin's front page."""

from datetime import UTC, date, timedelta
from itertools import islice
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils import timezone

from chatapp.llm import embedding
from chatapp.memory.models import Memory, Policy
from chatapp.tuning import roles
from chatapp.tuning.admin.inspecting import charts
from chatapp.tuning.inspection import figures, troubles
from chatapp.tuning.inspection.measures import Measure
from chatapp.tuning.models.figures import Total

_USUAL_DAYS = 30
_MOST_DAYS = 731
_PERIODS = {"Today": 1, "7 days": 7, "30 days": 30, "90 days": 90, "Year": 365}
_MOST_COUNTED = 100
_QUALITY = {
    Measure.CORRECTIONS: "Corrections",
    Measure.REGENERATIONS: "Regenerations",
    Measure.THUMBS_UP: "Thumbs up",
    Measure.THUMBS_DOWN: "Thumbs down",
}


class PeriodForm(forms.Form):
    first = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    last = forms.DateField(label="To", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    policy = forms.ModelChoiceField(
        Policy.objects.defer("settings").order_by("name", "-version"),
        required=False,
        empty_label="All versions",
    )

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and not 0 <= (last - first).days < _MOST_DAYS:
            raise forms.ValidationError("Choose a period that runs forwards, of up to two years.")


def context(request: HttpRequest, page: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perm(f"tuning.{roles.DASHBOARD}"):
        return page
    today = timezone.now().astimezone(UTC).date()
    usual = {"first": _first_of(_USUAL_DAYS, today), "last": today.isoformat()}
    form = PeriodForm(usual | request.GET.dict())
    has_real, has_example = (Total.objects.filter(example__in=[e]).exists() for e in (False, True))
    example = has_example and (not has_real or request.GET.get("traffic") == "example")
    page |= {
        "title": "Dashboard",
        "form": form,
        "today": today.isoformat(),
        "periods": {name: _first_of(days, today) for name, days in _PERIODS.items()},
        "example": example,
        "both": has_real and has_example,
        **_troubles(),
    }
    return page | _figures(example, **form.cleaned_data) if form.is_valid() else page


def _first_of(days: int, last: date) -> str:
    return (last - timedelta(days=days - 1)).isoformat()


def _troubles() -> dict[str, Any]:
    breakers = islice(troubles.open_breakers(Memory.objects.all()), _MOST_COUNTED)
    return {
        "open_breakers": len(list(breakers)),
        "crowded": Memory.objects.filter(crowded=True)[:_MOST_COUNTED].count(),
        "most_counted": _MOST_COUNTED,
        "embedder_problem": embedding.problem(),
    }


def _figures(example: bool, first: date, last: date, policy: Policy | None) -> dict[str, Any]:
    # SQLite uses the index for `IN`, and not for the bare `NOT example` that equality becomes.
    totals = Total.objects.filter(example__in=[example], day__range=(first, last))
    totals = totals.filter(policy=policy) if policy else totals
    policies = figures.by_policy(totals)
    whole = figures.together(policies.values())
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    counts = [whole.by_turn(measure) for measure in (Measure.REPLIES, *_QUALITY)]
    return {
        "policies": policies,
        "whole": whole,
        "costs": charts.costs(days, figures.costs_by_day(totals)),
        "tidies": charts.tidies(whole),
        "waits": charts.waits(policies),
        "quality": {name: charts.quality(policies, measure) for measure, name in _QUALITY.items()},
        "quality_rows": list(zip(charts.TURN_LABELS, *counts, strict=True)),
    }
