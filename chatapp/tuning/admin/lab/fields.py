"""A form field for each of the engine's policy fields, from its type, bounds and docstring."""

import json
from collections.abc import Iterator
from inspect import getdoc
from typing import Any

from django import forms
from django.utils.text import capfirst

from compaction.policy import Policy
from compaction.policy.group import Group

_LARGEST = 1_000_000_000


def groups() -> Iterator[tuple[str, list[str]]]:
    """Each group's heading and the names of its fields."""
    for group in reversed(Policy.__mro__):
        if Group in group.__bases__ and issubclass(group, Group):
            yield (getdoc(group) or "").splitlines()[0], list(group.model_fields)


def label(name: str) -> str:
    return capfirst(name.replace("_", " "))


def shown(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case int() | float():
            return f"{value:,.10g}"
        case str():
            return value
        case _:
            return json.dumps(value, ensure_ascii=False, indent=2)


def form_field(name: str) -> forms.Field:
    info = Policy.model_fields[name]
    common: dict[str, Any] = {"label": label(name), "help_text": info.description}
    if info.annotation is bool:
        return forms.BooleanField(required=False, **common)
    if info.annotation in (int, float):
        return _number(info.annotation, info.metadata, common)
    if info.annotation is str and name.endswith("prompt"):
        rows = min(14, 3 + len(info.default) // 90)
        widget = forms.Textarea({"rows": rows})
        return _Prompt(required=bool(info.default), strip=False, widget=widget, **common)
    if info.annotation is str:
        return forms.CharField(required=False, max_length=200, **common)
    return _Structure(info.default, required=False, widget=forms.Textarea({"rows": 2}), **common)


def _number(kind: object, constraints: list[Any], common: dict[str, Any]) -> forms.Field:
    bounds = {
        key: getattr(constraint, key)
        for constraint in constraints
        for key in ("ge", "gt", "le", "lt")
        if hasattr(constraint, key)
    }
    # An open bound is left to the policy's own check.
    least = bounds.get("ge", bounds.get("gt", -_LARGEST))
    most = bounds.get("le", bounds.get("lt", _LARGEST))
    field = forms.IntegerField if kind is int else forms.FloatField
    return field(min_value=least, max_value=most, **common)


class _Prompt(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser sends every line end as CRLF, which would make each save a change."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class _Structure(forms.JSONField):
    def __init__(self, default: object, **options: Any) -> None:
        super().__init__(**options)
        self._default = default

    def to_python(self, value: Any) -> Any:
        found = super().to_python(value)
        return self._default if found is None else found
