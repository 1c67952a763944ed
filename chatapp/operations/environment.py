"""Reading settings from the environment. An empty variable is unset; a wrong one is named."""

import math
import os
from typing import Any
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured

_SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def switch(name: str, default: bool) -> bool:
    try:
        return _SWITCH[text(name, str(default)).lower()]
    except KeyError:
        raise _wrong(name, "1 or 0") from None


def amount(name: str, default: float) -> float:
    try:
        if 0 <= (value := float(text(name, str(default)))) < math.inf:
            return value
    except ValueError:
        pass
    raise _wrong(name, f"a number, such as {default}")


def count(name: str, default: int, *, least: int = 1) -> int:
    if not (value := text(name, str(default))).isdecimal() or int(value) < least:
        raise _wrong(name, f"a whole number, at least {least}")
    return int(value)


def time_zone(name: str) -> str:
    try:
        return ZoneInfo(text(name, "UTC")).key
    except KeyError, ValueError, OSError:
        raise _wrong(name, "the name of a time zone, such as Europe/Oslo") from None


def url(name: str, *schemes: str) -> str:
    if (value := text(name)) and not value.startswith(tuple(f"{each}://" for each in schemes)):
        raise _wrong(name, f"an address that starts with {schemes[0]}://")
    return value


def site(name: str) -> SplitResult:
    address = urlsplit(url(name, "https", "http").rstrip("/").lower())
    if address.scheme and (not address.hostname or address.path or address.query):
        raise _wrong(name, "an address with no path, such as https://chat.example.com")
    return address


def mail(name: str) -> dict[str, Any]:
    """A mailer's options. Only SMTP: other backends would put password reset links in a log."""
    if not (address := url(name, "smtp+tls", "smtp+ssl", "smtp")):
        return {}
    given = environ.Env.email_url_config(address)
    return {
        "host": given["EMAIL_HOST"],
        "port": given["EMAIL_PORT"],
        "username": given["EMAIL_HOST_USER"],
        "password": given["EMAIL_HOST_PASSWORD"],
        "use_tls": given.get("EMAIL_USE_TLS"),
        "use_ssl": given.get("EMAIL_USE_SSL"),
    }


def _wrong(name: str, expected: str) -> ImproperlyConfigured:
    # The value is left out, as an address may hold a password.
    return ImproperlyConfigured(f"{name} must be {expected}.")
