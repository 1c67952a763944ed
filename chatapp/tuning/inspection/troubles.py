"""Chats whose tidying is in trouble, and trying a failed attempt again."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from chatapp.jobs import queue
from chatapp.memory import attempts, policies, tidying
from chatapp.memory.models import Attempt, Memory, Policy
from chatapp.transcript import tree
from compaction.memory import Trigger
from compaction.outcomes import Progress
from compaction.tidying import breaker_open

#: A review of one of the last few turns started the attempt.
_REVIEWS_SEARCHED = 5


def open_breakers(memories: QuerySet[Memory]) -> Iterator[UUID]:
    """The chats, among these, that are doing without the summariser because it keeps failing."""
    now, policy_of = timezone.now(), cache(policies.for_user)
    pauses = Policy.objects.values_list("settings__breaker_minutes", flat=True)
    longest = max(filter(None, pauses), default=0)
    recent = now - timedelta(minutes=min(longest, now.timestamp() / 60))
    failing = memories.filter(failures_in_a_row__gt=0, last_failure__gt=recent)
    for chat_id, owner_id, failures, last in failing.values_list(
        "chat", "chat__owner", "failures_in_a_row", "last_failure"
    ):
        progress = Progress(failures_in_a_row=failures, last_failure=last)
        if breaker_open(progress, now, policy_of(owner_id).value):
            yield chat_id


def retry(attempt: Attempt) -> bool:
    """Close the breaker and queue the same work. False if the chat is being tidied already.

    It keeps its trigger, so the person's marker gives the true reason.
    """
    chat, lane = attempt.chat, tidying.lane(attempt.chat_id)
    with tree.editing(chat.pk):
        if tidying.in_progress(chat):
            return False
        if not attempt.trigger:
            queue.enqueue(tidying.read_facts, lane=lane, chat_id=str(chat.pk))
        else:
            queue.enqueue(tidying.tidy, lane=lane, chat_id=str(chat.pk), **_cause(attempt))
        attempts.reset_breaker([chat.pk])
    return True


def _cause(attempt: Attempt) -> dict[str, object]:
    """A signal's tidy needs its evidence. If that is gone, the tidy goes by size alone."""
    if attempt.trigger in (Trigger.MANUAL, Trigger.SIZE, Trigger.PAUSE, Trigger.HARD_LIMIT):
        return {"trigger": attempt.trigger}
    earlier = attempt.chat.manifests.filter(created_at__lte=attempt.created_at).order_by("-pk")
    for measured in earlier.values_list("signals", flat=True)[:_REVIEWS_SEARCHED]:
        if any(signal["fired"] and signal["trigger"] == attempt.trigger for signal in measured):
            return {"trigger": attempt.trigger, "measured": measured}
    return {"trigger": Trigger.SIZE}
