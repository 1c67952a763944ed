"""The sidebar: every page that this person may open, grouped by the job that it serves."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

_OTHER = "Operate"
#: Each model's group and icon. One that is not named here goes last.
_PLACES = {
    "Chat": ("Inspect", "forum"),
    "Compaction": ("Inspect", "compress"),
    "Attempt": ("Inspect", "fact_check"),
    "Fact": ("Inspect", "sticky_note_2"),
    "Policy": ("Tune", "tune"),
    "Assignment": ("Tune", "assignment_ind"),
    "Replay": ("Tune", "science"),
    "Price": ("Tune", "sell"),
    "User": ("People", "person"),
    "Group": ("People", "group"),
    "Invitation": ("People", "mail"),
    "Quota": ("People", "speed"),
    "EmailAddress": ("People", "alternate_email"),
    "Reading": ("People", "visibility"),
    "Spend": (_OTHER, "receipt_long"),
    "Job": (_OTHER, "pending_actions"),
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    apps = admin.site.get_app_list(request)
    pages = {page["object_name"]: page for app in apps for page in app["models"]}
    groups = {"": [{"title": "Dashboard", "icon": "monitoring", "link": reverse("admin:index")}]}
    for name in dict.fromkeys([*_PLACES, *pages]):
        if name in pages and (link := pages[name]["admin_url"]):
            group, icon = _PLACES.get(name, (_OTHER, "table"))
            item = {"title": pages[name]["name"], "icon": icon, "link": link}
            groups.setdefault(group, []).append(item)
    return [{"title": title, "items": items} for title, items in groups.items()]
