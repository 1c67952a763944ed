"""One tidy from start to end. Nothing moves until a tier's whole result has been accepted."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from compaction import context, facts
from compaction.budget import limits
from compaction.facts import rules
from compaction.facts.ledger import Ledger
from compaction.facts.reading import newest_question
from compaction.inputs import Setup, Snapshot, SummariserDown
from compaction.memory import Compaction, Line, Tier, Trigger
from compaction.outcomes import Call, Outcome, Signal
from compaction.summariser import reading
from compaction.summariser.answers import Refused
from compaction.summariser.asking import Asker, explain
from compaction.tidying import by_rule
from compaction.tidying.by_model import NoSmaller, Notes
from compaction.tidying.job import Job, attempts

_BY_SIZE = (Trigger.SIZE, Trigger.PAUSE, Trigger.HARD_LIMIT)
#: So few tokens can hardly be said in fewer, and failing to is not the summariser's fault.
_TOO_LITTLE = 200


def tidy(
    snapshot: Snapshot,
    setup: Setup,
    trigger: Trigger,
    *,
    facts_read_through: int,
    focus: str = "",
    signals: Sequence[Signal] = (),
    full: bool = False,
    on_call: Callable[[Call], None] | None = None,
) -> Outcome:
    newest = newest_question(snapshot)
    cut = context.cut_point(snapshot, setup, eager=trigger not in _BY_SIZE)
    cut = min(max(cut, snapshot.compaction.verbatim_from), newest)
    job = Job(snapshot, setup, cut, newest, facts_read_through, focus.strip(), signals)
    if not _worth_doing(job, trigger, full=full):
        return Outcome(facts_read_through=facts_read_through)
    if setup.summariser is None:
        return _by_rule(job, trigger, full=full)
    return _by_model(job, trigger, Asker(setup.summariser, setup, on_call), full=full)


def _worth_doing(job: Job, trigger: Trigger, *, full: bool) -> bool:
    if job.cut <= 0 or job.cut < job.unread_from:
        return False
    if job.cut == job.unread_from:
        # No turn would leave, but the summary can still be redone, or put right by a model.
        evidence = job.setup.summariser and any(signal.fired for signal in job.signals)
        return bool(full or job.focus or evidence)
    if trigger in _BY_SIZE and job.snapshot.compaction.verbatim_from == job.unread_from:
        return gain(job.snapshot, job.setup, job.cut) >= least_gain(job.setup)
    return True


def gain(snapshot: Snapshot, setup: Setup, cut: int) -> float:
    """The model's tokens in the messages that a cut here would take out of the context."""
    return sum(m.tokens for m in snapshot.tail if m.depth < cut) * setup.token_ratio


def least_gain(setup: Setup) -> float:
    return limits(setup).budget * setup.policy.least_gain


def _by_rule(job: Job, trigger: Trigger, *, full: bool) -> Outcome:
    snapshot = job.snapshot
    # Quoting the same turns again would give the same lines, so no signal calls for a rework.
    attempt = attempts(job, Trigger.SIZE, full=full)[0]
    ledger = Ledger(snapshot.facts, snapshot.forgotten)
    rules.read(snapshot.history, job.facts_read_through + 1, job.read_through, ledger, job.setup)
    summary = by_rule.summarise(job, attempt.first, job.cut - 1, attempt.lines)
    draft = _draft(job, trigger, attempt.tier, summary, trigger == Trigger.DRIFT)
    return _settled(job, replace(draft, compactor="rules"), ledger, ())


def _by_model(job: Job, trigger: Trigger, asker: Asker, *, full: bool) -> Outcome:
    snapshot, setup, history = job.snapshot, job.setup, job.snapshot.history
    allowance = setup.policy.catch_up_tokens / setup.token_ratio
    error = ""
    for attempt in attempts(job, trigger, full=full):
        paid_from, cost = reading.affordable(history, attempt.first, job.cut - 1, allowance)
        if error and paid_from > attempt.first:
            break
        allowance -= cost
        ledger = Ledger(snapshot.facts, snapshot.forgotten)
        rules.read(history, job.facts_read_through + 1, paid_from - 1, ledger, setup)
        summary = by_rule.summarise(job, attempt.first, paid_from - 1, attempt.lines)
        notes = Notes(job, asker, attempt.tier, ledger, summary)
        try:
            notes.read(paid_from, range(paid_from, job.cut))
        except (Refused, SummariserDown) as failure:
            too_little = isinstance(failure, NoSmaller) and cost < _TOO_LITTLE
            error = "" if too_little else explain(failure)
            # Another tier asks the same server, so it cannot help when that is down.
            if too_little or isinstance(failure, SummariserDown):
                break
        else:
            draft = _draft(job, trigger, attempt.tier, notes.summary, notes.goal_changed)
            return _settled(job, draft, ledger, asker.calls)
    return Outcome(facts_read_through=job.facts_read_through, calls=tuple(asker.calls), error=error)


def _draft(
    job: Job, trigger: Trigger, tier: Tier, summary: Sequence[Line], goal_changed: bool
) -> Compaction:
    return Compaction(
        verbatim_from=job.cut,
        summarised_through=job.cut - 1,
        read_through=job.read_through,
        trigger=trigger,
        tier=tier,
        compactor="model",
        focus=job.focus,
        summary=tuple(summary),
        opening_retired=job.snapshot.compaction.opening_retired or goal_changed,
    )


def _settled(job: Job, draft: Compaction, ledger: Ledger, calls: Sequence[Call]) -> Outcome:
    old, through = job.snapshot.compaction, max(job.facts_read_through, job.read_through)
    if job.cut == job.unread_from and draft.summary == old.summary and not ledger.changes:
        return Outcome(facts_read_through=through, calls=tuple(calls))
    active = facts.apply(job.snapshot.facts, ledger.changes)
    core = facts.choose_core(active, job.setup, limits(job.setup).facts)
    snapshot = replace(job.snapshot, facts=active)
    return Outcome(
        compaction=context.settle(replace(draft, core_facts=core), snapshot, job.setup),
        changes=tuple(ledger.changes),
        facts_read_through=through,
        refusals=tuple(ledger.refusals),
        calls=tuple(calls),
    )
