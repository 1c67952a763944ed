"""One chat, taken through the engine in the order that live chat follows."""

from dataclasses import replace
from datetime import datetime
from itertools import count

from compaction import budget, context, facts, health, tidying
from compaction.inputs import Setup, Snapshot
from compaction.memory import Compaction, Fact, Trigger
from compaction.messages import Message
from compaction.outcomes import Call, Outcome, Progress, Review
from compaction.replay.transcript import Content, Transcript
from compaction.request import Usage


class Session:
    """`ask`, then `answer`, for each turn. Background work is done before `answer` returns."""

    def __init__(self, setup: Setup, pinned_prompt: str = "") -> None:
        self.setup = setup
        self.pinned_prompt = pinned_prompt
        self.transcript = Transcript(embedder=setup.embedder)
        #: Every compaction so far, provisional fits and steps of masks included.
        self.compactions: list[Compaction] = []
        self.facts: tuple[Fact, ...] = ()
        self.calls: list[Call] = []
        self.progress = Progress()
        self.review = Review()
        self._opening: Message | None = None
        self._estimated = 0
        self._fact_ids = count(1)

    def ask(self, content: Content, at: datetime) -> context.Assembly:
        """Add the person's message and build its request. Raises `context.TooLarge`."""
        self._wait_until(at)
        message = self.transcript.add("user", content, at)
        self._opening = self._opening or message
        assembly = context.assemble(self.snapshot(), self.setup)
        self._store(assembly.fit)
        self._estimated = assembly.manifest.sizes.total
        self.review = Review()
        return assembly

    def answer(self, content: Content, at: datetime, usage: Usage | None = None) -> Review:
        """Add the reply, with the usage that the model reported if there was a model."""
        self.transcript.add("assistant", content, at)
        if usage:
            ratio = budget.calibrate(self.setup.token_ratio, self._estimated, usage.context)
            self.setup = replace(self.setup, token_ratio=ratio)
        self.review = review = health.review(self.snapshot(), self.setup, self.progress, at)
        self._store(review.masking)
        if review.trigger:
            self.tidy(review.trigger, at)
        elif review.read_facts:
            after = self.progress.facts_read_through
            self._keep(facts.read(self.snapshot(), self._automatic(at), after=after), at)
        self.transcript.index()
        return review

    def probe(self, question: str, at: datetime) -> context.Assembly:
        """The request that this message would get next. Nothing is changed."""
        snapshot = self.snapshot()
        message = self.transcript.draft("user", question, at)
        tail, opening = (*snapshot.tail, message), snapshot.opening or message
        return context.assemble(replace(snapshot, tail=tail, opening=opening), self.setup)

    def tidy(self, trigger: Trigger, at: datetime, focus: str = "") -> Outcome:
        outcome = tidying.tidy(
            self.snapshot(),
            self.setup if trigger is Trigger.MANUAL else self._automatic(at),
            trigger,
            facts_read_through=self.progress.facts_read_through,
            focus=focus,
            signals=self.review.signals,
        )
        self._keep(outcome, at)
        self.progress = replace(
            self.progress,
            last_tidy_at=len(self.transcript.messages) - 1,
            tidies=self.progress.tidies + (outcome.compaction is not None),
        )
        return outcome

    def snapshot(self) -> Snapshot:
        compaction = self.compactions[-1] if self.compactions else Compaction()
        return Snapshot(
            tail=tuple(self.transcript.messages[compaction.verbatim_from :]),
            history=self.transcript,
            compaction=compaction,
            pinned_prompt=self.pinned_prompt,
            opening=self._opening,
            facts=self.facts,
            reminders=self.review.reminders,
        )

    def _wait_until(self, now: datetime) -> None:
        """A review may have asked to look again once a pause has emptied the cache."""
        again = self.review.again_at
        if again and again <= now:
            review = health.review(self.snapshot(), self.setup, self.progress, again)
            if review.trigger:
                self.tidy(review.trigger, again)

    def _automatic(self, now: datetime) -> Setup:
        if tidying.breaker_open(self.progress, now, self.setup.policy):
            return replace(self.setup, summariser=None)
        return self.setup

    def _keep(self, outcome: Outcome, at: datetime) -> None:
        changes = [
            replace(change, fact=replace(change.fact, id=next(self._fact_ids)))
            for change in outcome.changes
        ]
        self.facts = facts.apply(self.facts, changes)
        self.calls += outcome.calls
        self._store(outcome.compaction)
        progress = self.progress
        if outcome.error:
            failures = progress.failures_in_a_row + 1
            progress = replace(progress, failures_in_a_row=failures, last_failure=at)
        elif outcome.calls:
            progress = replace(progress, failures_in_a_row=0)
        read_through = max(progress.facts_read_through, outcome.facts_read_through)
        self.progress = replace(progress, facts_read_through=read_through)

    def _store(self, compaction: Compaction | None) -> None:
        if compaction:
            self.compactions.append(replace(compaction, id=len(self.compactions) + 1))
