"""Which policy a person gets, and new versions of policies."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import IsNull

from chatapp.memory.models import Assignment, Policy
from chatapp.prepared import first, prepared
from compaction import policy

DEFAULT = "balanced"


def for_user(user_id: int) -> Policy:
    return first(_in_force(user_id)) or _default()


@prepared
def _in_force(user_id: int) -> QuerySet[Policy]:
    """A group's assignment comes before everyone's, and a newer one before an older."""
    groups = User.groups.through.objects.filter(user=user_id).values("group")
    assigned = Assignment.objects.filter(Q(group=None) | Q(group__in=groups))
    name = assigned.order_by(IsNull(F("group"), True), "-pk").values("policy_name")[:1]
    return Policy.objects.filter(name=Coalesce(name, Value(DEFAULT))).order_by("-version")[:1]


def _default() -> Policy:
    latest = Policy.objects.filter(name=DEFAULT).order_by("-version").first()
    return (
        latest
        or Policy.objects.get_or_create(
            name=DEFAULT, version=1, defaults={"settings": policy.Policy().model_dump(mode="json")}
        )[0]
    )


@transaction.atomic
def save_version(
    name: str, value: policy.Policy, *, by: User | None = None, note: str = ""
) -> Policy:
    """Everyone who has this policy gets the new version from their next turn."""
    latest = Policy.objects.filter(name=name).aggregate(version=Max("version", default=0))
    return Policy.objects.create(
        name=name,
        version=latest["version"] + 1,
        settings=value.model_dump(mode="json"),
        created_by=by,
        note=note,
    )
