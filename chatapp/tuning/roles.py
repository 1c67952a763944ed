"""The ready-made group for people who tune policies and may read no one's words."""

from django.apps import apps as installed
from django.apps.registry import Apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import transaction

PRODUCT_TEAM = "Product team"
DASHBOARD = "view_dashboard"

_EVERYTHING = ("view", "add", "change", "delete")
_GRANTS = {
    "tuning": [DASHBOARD, *(f"{verb}_replay" for verb in _EVERYTHING)],
    "transcript": ["view_chat"],
    "memory": [
        "view_compaction",
        "view_attempt",
        *(f"{verb}_policy" for verb in ("view", "add", "change")),
        *(f"{verb}_assignment" for verb in _EVERYTHING),
    ],
    "llm": [f"{verb}_price" for verb in _EVERYTHING],
}


def on_migrated(*, using: str, apps: Apps = installed, **_: object) -> None:
    """Make the group along with the dashboard's permission, and so only once.

    After that it is the administrator's to change, rename or delete. This runs before Django
    makes permissions, since the app stands above `django.contrib.auth` in INSTALLED_APPS.
    """
    try:
        apps.get_model("tuning", "Total")
    except LookupError:
        return
    permissions = Permission.objects.using(using)
    if permissions.filter(content_type__app_label="tuning", codename=DASHBOARD).exists():
        return
    with transaction.atomic(using):
        group, _created = Group.objects.using(using).get_or_create(name=PRODUCT_TEAM)
        for label, names in _GRANTS.items():
            create_permissions(installed.get_app_config(label), 0, using=using, apps=apps)
            granted = permissions.filter(content_type__app_label=label, codename__in=names)
            group.permissions.add(*granted)
