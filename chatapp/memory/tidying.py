"""The background work on a chat: review each turn, read for facts, tidy, and commit the result."""

import time
from collections.abc import Callable
from contextlib import suppress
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
from chatapp.memory import attempts, compactions, cursors, facts, indexing, signals, stored
from chatapp.memory.changing import Overtaken, changing
from chatapp.memory.models import Attempt, Manifest, Memory
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat
from chatapp.transcript.search import index as search_index
from compaction import facts as engine_facts
from compaction import health, tidying
from compaction.inputs import Setup
from compaction.memory import Trigger
from compaction.outcomes import Call, Outcome, Progress, Review, Signal


def lane(chat_id: UUID | str) -> str:
    return f"memory:{chat_id}"


def in_progress(chat: Chat) -> bool:
    return queue.is_pending(tidy, lane=lane(chat.pk))


def request(chat: Chat, *, focus: str = "", full: bool = False) -> None:
    """Tidy because a person asked. A second press while it waits or runs asks for nothing more."""
    with changing(chat.pk) as memory:
        memory.last_result = ""
        if focus or full or not in_progress(chat):
            _tidy_later(chat, Trigger.MANUAL, focus=focus, full=full)


def rebuild_later(chat: Chat) -> None:
    _tidy_later(chat, Trigger.DELETION, full=True)


def _tidy_later(chat: Chat, trigger: Trigger, **arguments: Any) -> None:
    queue.enqueue(tidy, lane=lane(chat.pk), chat_id=str(chat.pk), trigger=trigger, **arguments)


def review_later(manifest: Manifest) -> None:
    queue.enqueue(review, lane=f"review:{manifest.chat_id}", reply_id=manifest.pk)


def review(reply_id: int) -> None:
    """Measure a finished turn's signals, and queue whatever they call for."""
    manifests = Manifest.objects.select_related("chat", "reply")
    if not (manifest := manifests.filter(pk=reply_id).first()):
        return
    at = Standpoint(manifest.chat, manifest.reply)
    setup, later = _setup(at, manual=False), at.chat.manifests.filter(pk__gt=reply_id)
    if later.exists():
        # A worker that has fallen behind measures by words alone, which lets it catch up.
        setup = replace(setup, embedder=None)
    found = health.review(at.snapshot, setup, _progress(at), timezone.now())
    if first_time := manifest.full_history is None:
        manifest.signals = [stored.dump(signal) for signal in found.signals]
        manifest.full_history = _full_history(at)
    with suppress(Chat.DoesNotExist), changing(at.chat.pk) as memory:
        unreviewed = Manifest.objects.filter(pk=reply_id, full_history=None)
        if first_time and unreviewed.update(
            signals=manifest.signals, full_history=manifest.full_history
        ):
            signals.reviewed.send(Manifest, manifest=manifest)
            indexing.request(at.chat)
            search_index.keep_up(at.chat)
        # After a tidy or a later turn, these findings are out of date; a later review will act.
        current = memory.revision == at.memory.revision and not later.exists()
        if current and not in_progress(at.chat):
            _act_on(found, manifest, at, memory)


def _act_on(found: Review, manifest: Manifest, at: Standpoint, memory: Memory) -> None:
    memory.reminders = list(found.reminders)
    memory.suggest_restart, memory.crowded = found.suggest_restart, found.crowded
    if found.masking:
        branch = at.branch.within(memory.chat)
        compactions.store(
            found.masking, branch, depth=_last_asked(at), parent=at.compaction, policy=at.policy
        )
    if found.again_at:
        queue.schedule(review, lane=f"pause:{at.chat.pk}", at=found.again_at, reply_id=manifest.pk)
    if found.trigger:
        _tidy_later(at.chat, found.trigger, measured=manifest.signals)
    elif found.read_facts and not queue.is_pending(read_facts, lane=lane(at.chat.pk)):
        queue.enqueue(read_facts, lane=lane(at.chat.pk), chat_id=str(at.chat.pk))


def _progress(at: Standpoint) -> Progress:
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


def _full_history(at: Standpoint) -> int:
    """Counted on from the turn before, so that it costs the same at any length."""
    above = at.branch.between(at.branch.depth - 2, at.branch.depth - 1)
    earlier = Manifest.objects.filter(pk__in=[message.pk for message in above]).first()
    if earlier and earlier.full_history is not None:
        return earlier.full_history + sum(message.tokens for message in above)
    places = at.branch.span(0, at.branch.depth - 1).values_list("segment", "depth", "tokens")
    return sum(tokens for segment, depth, tokens in places if at.branch.holds(segment, depth))


def _last_asked(at: Standpoint) -> int:
    """Work is anchored to the newest user message, so that it outlasts a regenerated reply."""
    asked = (message.depth for message in reversed(at.snapshot.tail) if message.role == "user")
    return next(asked, at.branch.depth)


def _setup(at: Standpoint, *, manual: bool) -> Setup:
    policy = at.setup.policy
    paused = not manual and tidying.breaker_open(_progress(at), timezone.now(), policy)
    summariser = ModelSummariser(policy.tidy_model, user_id=at.chat.owner_id, chat_id=at.chat.pk)
    by_rule = paused or catalog.is_trial() or not limits.within_quota(at.chat.owner_id)
    return replace(
        at.setup, embedder=embedding.embedder(), summariser=None if by_rule else summariser
    )


def read_facts(chat_id: str) -> None:
    if at := Standpoint.on_show(chat_id):
        setup, after = _setup(at, manual=False), _progress(at).facts_read_through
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
            at.setup if trigger == Trigger.EXAMPLE else _setup(at, manual=trigger == Trigger.MANUAL)
        )
        work = partial(
            tidying.tidy,
            trigger=Trigger(trigger),
            facts_read_through=_progress(at).facts_read_through,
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
                    depth=max(_last_asked(at), outcome.compaction.read_through),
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
