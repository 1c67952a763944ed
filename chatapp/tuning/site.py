"""The admin's look and navigation. The settings import this, so it imports no models."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "Tidy Chat", "SITE_HEADER": "Tidy Chat"}
