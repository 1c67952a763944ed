"""The admin's look and navigation. The settings import this, so it imports no models."""

from typing import Any

from django.templatetags.static import static

_GREENS = {
    "50": "#eef8f5",
    "100": "#d5efe9",
    "200": "#aedfd4",
    "300": "#8bd4c5",
    "400": "#6fcab9",
    "500": "#45ad9b",
    "600": "#1b6a5e",
    "700": "#17594f",
    "800": "#144840",
    "900": "#113a34",
    "950": "#0d2420",
}

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Tidy Chat",
    "SITE_HEADER": "Tidy Chat",
    "SITE_SUBHEADER": "Admin",
    "SITE_ICON": lambda request: static("favicon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("favicon.svg")}],
    "COLORS": {"primary": _GREENS},
    "DASHBOARD_CALLBACK": "chatapp.tuning.admin.inspecting.dashboard.context",
    "SIDEBAR": {"navigation": "chatapp.tuning.admin.inspecting.navigation.sidebar"},
}
