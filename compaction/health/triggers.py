"""Deciding, after a turn, whether to tidy and why."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from compaction import context
from compaction.facts.reading import newest_question
from compaction.health import signals
from compaction.health.contradiction import contradiction
from compaction.inputs import Setup, Snapshot
from compaction.memory import Trigger
from compaction.outcomes import Progress, Review, Signal
from compaction.tidying.run import gain, least_gain


def review(snapshot: Snapshot, setup: Setup, progress: Progress, now: datetime) -> Review:
    if not snapshot.tail:
        return Review()
    policy = setup.policy
    gauge = context.measure(snapshot, setup)
    size = gauge.sizes.total
    freed = gain(snapshot, setup, context.cut_point(snapshot, setup))
    crowded = size >= gauge.soft and size - freed >= gauge.soft
    measured = _measure(snapshot, setup, progress, size, gauge.soft)
    fired = [signal for signal in measured if signal.fired]
    automatic = policy.auto_tidy and progress.automatic

    trigger, again_at = None, None
    if automatic:
        due = _due(snapshot, setup, progress, crowded=crowded)
        worthwhile = freed >= least_gain(setup)
        if Trigger.HARD_LIMIT in due:
            trigger = Trigger.HARD_LIMIT
        elif signal := next((s for s in fired if s.trigger in due), None):
            trigger = signal.trigger
        elif Trigger.SIZE in due and worthwhile and size >= gauge.soft:
            trigger = Trigger.SIZE
        elif Trigger.SIZE in due and worthwhile and size >= gauge.soft * policy.pause_threshold:
            cold_at = snapshot.tail[-1].created_at + timedelta(minutes=policy.cache_minutes)
            trigger, again_at = (Trigger.PAUSE, None) if now >= cold_at else (None, cold_at)

    reminders = dict.fromkeys(key for signal in fired for key in signal.facts)
    moved_on = progress.tidies > 0 and any(signal.trigger == Trigger.DRIFT for signal in fired)
    return Review(
        signals=measured,
        trigger=trigger,
        masking=None if trigger else context.mask_step(snapshot, setup, by_pressure=automatic),
        read_facts=_facts_due(snapshot, setup, progress, automatic=automatic),
        reminders=tuple(reminders)[: policy.reminder_facts],
        suggest_restart=moved_on or progress.tidies >= policy.restart_after_tidies,
        crowded=crowded,
        again_at=again_at,
    )


def _measure(
    snapshot: Snapshot, setup: Setup, progress: Progress, size: int, soft: int
) -> tuple[Signal, ...]:
    """The six signals, the most telling first."""
    policy, facts = setup.policy, snapshot.facts
    fresh = [message for message in snapshot.tail if message.depth > progress.last_tidy_at]
    questions = [message for message in fresh if message.role == "user"][-policy.signal_turns :]
    replies = [message for message in fresh if message.role == "assistant"][-policy.signal_turns :]
    span = 2 * policy.signal_turns
    drift = signals.drift(
        fresh[:span] if len(fresh) >= 2 * span else (), fresh[-span:], facts, setup
    )
    if size < soft * policy.drift_floor:
        # People change the subject all the time. It matters once the old one weighs on the new.
        drift = replace(drift, fired=False, messages=(), facts=())
    asked = questions[-1].text if questions else ""
    last = snapshot.tail[-1]
    return (
        contradiction(asked, last, facts if last.role == "assistant" else ()),
        signals.corrections(questions, facts, policy),
        signals.tool_loop(replies, policy),
        signals.repetition(replies, policy),
        drift,
        signals.effective_window(size, setup),
    )


def _due(
    snapshot: Snapshot, setup: Setup, progress: Progress, *, crowded: bool
) -> Sequence[Trigger]:
    """The triggers that no cool-down or undo holds back."""
    policy, compaction = setup.policy, snapshot.compaction

    def waited(since: int | None, turns: int) -> bool:
        return since is None or since < 0 or snapshot.tail[-1].depth - since >= 2 * turns

    wait = policy.crowded_cooldown_turns if crowded else policy.tidy_cooldown_turns
    if not waited(progress.last_tidy_at, wait):
        return ()
    if compaction.verbatim_from > compaction.summarised_through + 1:
        return (Trigger.HARD_LIMIT,)
    if not waited(progress.undone_at, policy.undo_pause_turns):
        return ()
    if policy.health_triggers and waited(progress.last_tidy_at, policy.health_cooldown_turns):
        return [trigger for trigger in Trigger if trigger != Trigger.HARD_LIMIT]
    return (Trigger.SIZE,)


def _facts_due(snapshot: Snapshot, setup: Setup, progress: Progress, *, automatic: bool) -> bool:
    unread = newest_question(snapshot) - progress.facts_read_through
    if setup.summariser is None:
        return unread > 0
    return automatic and (unread + 1) // 2 >= setup.policy.facts_every_turns
