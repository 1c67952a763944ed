"""A policy's versions: finding, comparing, bringing back and assigning them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from chatapp.memory import policies
from chatapp.memory.models import Assignment, Policy
from compaction import policy


class Difference(NamedTuple):
    field: str
    before: Any
    after: Any


def latest() -> QuerySet[Policy]:
    """The version in force of each policy."""
    newer = Policy.objects.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    return Policy.objects.filter(~Exists(newer)).order_by("name")


def default_name() -> str:
    chosen = Assignment.objects.filter(group=None).order_by("pk").last()
    return chosen.policy_name if chosen else policies.DEFAULT


def audience(name: str) -> list[str]:
    """Who gets this policy, in words."""
    groups = Assignment.objects.filter(policy_name=name).exclude(group=None)
    return [
        *(["Default"] if name == default_name() else []),
        *groups.order_by("group__name").values_list("group__name", flat=True),
    ]


def differences(before: policy.Policy, after: policy.Policy) -> Iterator[Difference]:
    for field, old in before:
        if old != (new := getattr(after, field)):
            yield Difference(field, old, new)


def put_in_force(name: str, value: policy.Policy, *, by: User, note: str) -> Policy:
    """The version that has these settings: a new one, unless the latest has them already."""
    current = latest().filter(name=name).first()
    if current and current.value == value:
        return current
    return policies.save_version(name, value, by=by, note=note)


@transaction.atomic
def make_default(name: str) -> None:
    Assignment.objects.filter(group=None).delete()
    Assignment.objects.create(policy_name=name)
