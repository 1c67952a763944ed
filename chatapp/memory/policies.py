"""Which policy a person gets, and new versions of policies."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, Max, Q, Subquery, Value
from django.db.models.functions import Coalesce

from chatapp.memory.models import Assignment, Policy
from compaction import policy

DEFAULT = "balanced"


def for_user(user_id: int) -> Policy:
    assigned = Assignment.objects.filter(Q(group=None) | Q(group__user=user_id)).order_by(
        ExpressionWrapper(Q(group=None), BooleanField()), "-pk"
    )
    name = Coalesce(Subquery(assigned.values("policy_name")[:1]), Value(DEFAULT))
    return Policy.objects.filter(name=name).order_by("-version").first() or _default()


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
