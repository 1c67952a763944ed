"""How the admin writes its figures. One that was not measured is a dash."""

import json
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import template
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html

from chatapp.memory.models import Fact
from chatapp.tuning.inspection import measures
from chatapp.tuning.inspection.changes import Change

register = template.Library()
register.filter("turn", measures.turn)

_NONE = "–"


@register.filter
def number(value: int | None) -> str:
    return _NONE if value is None else f"{value:,}".replace("-", "−")


@register.filter
def percent(share: float | None) -> str:
    return _NONE if share is None else f"{share:.1%}".replace("-", "−")


@register.filter
def dollars(amount: float | Decimal) -> str:
    places = 4 if 0 < abs(float(amount)) < 1 else 2
    return f"{'−' if amount < 0 else ''}${abs(amount):,.{places}f}"


@register.filter
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return _NONE
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.3g} s"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def said(fact: Fact) -> str:
    return fact.value if fact.subject in fact.value else f"{fact.subject}: {fact.value}"


@register.filter
def tally(changes: Iterable[Change[Any]]) -> str:
    counts = Counter(change.action for change in changes)
    return ", ".join(f"{count} {action}" for action, count in counts.items()) or "none"


@register.filter
def link(record: Model | None, viewer: User) -> str:
    """Its name, which leads to its page for those who may open that."""
    if record is None:
        return _NONE
    app, model = record._meta.app_label, record._meta.model_name
    if not (admin.site.is_registered(type(record)) and viewer.has_perm(f"{app}.view_{model}")):
        return str(record)
    address = reverse(f"admin:{app}_{model}_change", args=[record.pk])
    return format_html('<a href="{}">{}</a>', address, record)


@register.simple_tag
def chart(data: dict[str, Any], label: str) -> str:
    return format_html(
        '<div class="plot"><canvas role="img" aria-label="{}" data-plot="{}"></canvas></div>',
        label,
        json.dumps(data, separators=(",", ":")),
    )
