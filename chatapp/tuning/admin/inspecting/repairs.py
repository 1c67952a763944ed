"""The two things that an admin can do to a chat's tidying."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from chatapp.memory import attempts
from chatapp.memory.models import Attempt
from chatapp.tuning.inspection import troubles


def reset_breakers(request: HttpRequest, chat_ids: Iterable[UUID]) -> None:
    chats = set(chat_ids)
    attempts.reset_breaker(chats)
    messages.success(request, f"Reset the breaker of {_chats(len(chats))}.")


def retry(request: HttpRequest, chosen: Iterable[Attempt]) -> None:
    """One for each chat: its latest failure, and a tidy before a reading for facts."""
    failed = (attempt for attempt in chosen if attempt.result == Attempt.Result.FAILED)
    latest = {a.chat_id: a for a in sorted(failed, key=lambda a: (bool(a.trigger), a.pk))}
    if queued := sum(map(troubles.retry, latest.values())):
        messages.success(request, f"Trying again in {_chats(queued)}.")
    if busy := len(latest) - queued:
        messages.info(request, f"A tidy is under way already in {_chats(busy)}.")
    if not latest:
        messages.warning(request, "Only a failed attempt can be tried again.")


def _chats(count: int) -> str:
    return f"{count} chat{pluralize(count)}"
