"""The jobs that tidy a chat or read it for facts, and commit the result."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from chatapp.accounts import limits
from chatapp.jobs import queue
from chatapp.llm import catalog, embedding
from chatapp.llm.summariser import ModelSummariser
from chatapp.memory import attempts, compactions, cursors, facts, stored
from chatapp.memory.changing import Overtaken, changing
from chatapp.memory.models import Attempt
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat
from compaction import facts as engine_facts
from compaction import tidying
from compaction.inputs import Setup
from compaction.memory import Trigger
from compaction.outcomes import Call, Outcome, Progress, Signal


def lane(chat_id: UUID | str) -> str:
    return f"memory:{chat_id}"


def in_progress(chat: Chat) -> bool:
    return queue.is_pending(tidy, lane=lane(chat.pk))


def request(chat: Chat, *, focus: str = "", full: bool = False) -> None:
    """Tidy because a person asked. A second press while it waits or runs asks for nothing more."""
    with changing(chat.pk) as memory:
        memory.last_result = ""
        if focus or full or not in_progress(chat):
            tidy_later(chat, Trigger.MANUAL, focus=focus, full=full)


def rebuild_later(chat: Chat) -> None:
    tidy_later(chat, Trigger.DELETION, full=True)


def tidy_later(chat: Chat, trigger: Trigger, **arguments: Any) -> None:
    queue.enqueue(tidy, lane=lane(chat.pk), chat_id=str(chat.pk), trigger=trigger, **arguments)


def read_facts_later(chat: Chat) -> None:
    if not queue.is_pending(read_facts, lane=lane(chat.pk)):
        queue.enqueue(read_facts, lane=lane(chat.pk), chat_id=str(chat.pk))


def progress(at: Standpoint) -> Progress:
    memory, depth = at.memory, at.branch.depth
    return Progress(
        facts_read_through=cursors.reached(memory.facts_read, at.branch),
        last_tidy_at=memory.last_tidy_at if memory.last_tidy_at <= depth else -1,
        tidies=memory.tidies,
        failures_in_a_row=memory.failures_in_a_row,
        last_failure=memory.last_failure,
        automatic=settings.AUTO_TIDY and at.chat.auto_tidy,
        undone_at=memory.undone_at if (memory.undone_at or 0) <= depth else None,
    )


def last_asked(at: Standpoint) -> int:
    """Work is anchored to the newest user message, so that it outlasts a regenerated reply."""
    asked = (message.depth for message in reversed(at.snapshot.tail) if message.role == "user")
    return next(asked, at.branch.depth)


def setup_for(at: Standpoint, *, manual: bool) -> Setup:
    policy = at.setup.policy
    paused = not manual and tidying.breaker_open(progress(at), timezone.now(), policy)
    summariser = ModelSummariser(policy.tidy_model, user_id=at.chat.owner_id, chat_id=at.chat.pk)
    by_rule = paused or catalog.is_trial() or not limits.within_quota(at.chat.owner_id)
    return replace(
        at.setup, embedder=embedding.embedder(), summariser=None if by_rule else summariser
    )


def read_facts(chat_id: str) -> None:
    if at := Standpoint.on_show(chat_id):
        setup, after = setup_for(at, manual=False), progress(at).facts_read_through
        _attempt(partial(engine_facts.read, after=after), at, setup)


def tidy(
    chat_id: str,
    trigger: str,
    focus: str = "",
    full: bool = False,
    measured: list[dict[str, Any]] | None = None,
) -> None:
    """If a person changes the memory meanwhile, their change stands and the tidy starts again."""
    found = tuple(stored.load(Signal, signal) for signal in measured or ())
    while at := Standpoint.on_show(chat_id):
        # The example is free and immediate: it waits for no model, and none is loaded for it.
        setup = (
            at.setup
            if trigger == Trigger.EXAMPLE
            else setup_for(at, manual=trigger == Trigger.MANUAL)
        )
        work = partial(
            tidying.tidy,
            trigger=Trigger(trigger),
            facts_read_through=progress(at).facts_read_through,
            focus=focus,
            signals=found,
            full=full,
        )
        if _attempt(work, at, setup, trigger, found):
            return


def _attempt(
    work: Callable[..., Outcome],
    at: Standpoint,
    setup: Setup,
    trigger: str = "",
    found: tuple[Signal, ...] = (),
) -> bool:
    """False if it was overtaken."""
    began, calls = time.monotonic(), []
    unchanged = Chat.objects.filter(pk=at.chat.pk).exclude(memory__revision__gt=at.memory.revision)

    def on_call(call: Call) -> None:
        """The next piece might hold words that have been forgotten or deleted since."""
        calls.append(call)
        if not unchanged.exists():
            raise Overtaken

    try:
        outcome = work(at.snapshot, setup, on_call=on_call)
    except Overtaken:
        outcome = Outcome(calls=tuple(calls))
    return _commit(outcome, attempts.describe(outcome, at, setup, trigger, began), at, found)


def _commit(outcome: Outcome, attempt: Attempt, at: Standpoint, found: tuple[Signal, ...]) -> bool:
    try:
        overtakes = bool(outcome.compaction)
        with changing(at.chat.pk, began_at=at.memory.revision, overtakes=overtakes) as memory:
            branch = at.branch.within(memory.chat)
            facts.store(outcome.changes, branch)
            cursors.advance(memory.facts_read, branch, outcome.facts_read_through)
            if outcome.compaction:
                attempt.compaction = compactions.store(
                    outcome.compaction,
                    branch,
                    depth=max(last_asked(at), outcome.compaction.read_through),
                    parent=at.compaction,
                    policy=at.policy,
                    signals=found,
                )
            attempts.conclude(attempt, memory, branch.depth)
            queue.finish()
    except Overtaken:
        attempts.abandon(attempt)
        return False
    except Chat.DoesNotExist:
        pass
    return True
