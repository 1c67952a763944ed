"""Logs say where something failed and what kind of failure it was, but never quote anything.

An exception's message can hold a row, a search or a key, and a path can hold a secret link.
"""

import logging
import traceback
from collections.abc import Iterator

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest

#: Attributes that name a failure in fixed words: the system's, SQLite's, PostgreSQL's, a model's.
_CODES = ("strerror", "sqlite_errorname", "sqlstate", "problem")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: "
        if isinstance(error, DisallowedHost):
            return line + "A request named an unknown host. Set TIDYCHAT_URL to the site's address."
        return line + _message(record, error) + "".join(_describe(error))


def _message(record: logging.LogRecord, error: BaseException | None) -> str:
    request = getattr(record, "request", None)
    if isinstance(request, HttpRequest):
        route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
        return f"{request.method} {route} answered {getattr(record, 'status_code', 500)}."
    # Libraries tend to repeat the exception's message in their own.
    if error and not record.name.startswith(("chatapp", "compaction")):
        return "An error was not handled."
    return record.getMessage()


def _describe(error: BaseException | None) -> Iterator[str]:
    seen: set[int] = set()
    while error and id(error) not in seen:
        yield "\nCaused by " if seen else "\n"
        seen.add(id(error))
        yield f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
        yield from (f" ({code})" for name in _CODES if (code := getattr(error, name, None)))
        yield ("\n" + "".join(traceback.format_tb(error.__traceback__))).rstrip()
        error = error.__cause__ or error.__context__
