"""Which policy a person gets, and new versions of policies."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from chatapp.memory.models import Policy
from compaction import policy

DEFAULT = "balanced"

# Every turn asks this, and the ORM takes longer to write it than a database to answer it.
_FOR_USER = """
    SELECT * FROM memory_policy WHERE name = COALESCE(
        (SELECT policy_name FROM memory_assignment
         WHERE group_id IS NULL
            OR group_id IN (SELECT group_id FROM auth_user_groups WHERE user_id = %s)
         ORDER BY group_id IS NULL, id DESC LIMIT 1),
        %s)
    ORDER BY version DESC LIMIT 1
"""


def for_user(user_id: int) -> Policy:
    return next(iter(Policy.objects.raw(_FOR_USER, [user_id, DEFAULT])), None) or _default()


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
