"""A replay that stores what the engine decides, as live chat does, at the script's own times."""

import time
from dataclasses import replace
from datetime import datetime

from chatapp.llm import ledger
from chatapp.memory import compactions, facts, signals, stored
from chatapp.memory.changing import changing
from chatapp.memory.models import Attempt, Compaction, Fact, Manifest, Policy, Prompt
from chatapp.transcript import signals as transcript_signals
from chatapp.transcript import tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from chatapp.tuning.example.script import Exchange
from chatapp.tuning.inspection import counting
from compaction import manifest, memory, messages
from compaction.inputs import Setup
from compaction.outcomes import Outcome
from compaction.replay import Session, Transcript
from compaction.replay.caching import PromptCache, prefixes
from compaction.replay.transcript import Content


class _StoredTranscript(Transcript):
    """Stores each message as it is drafted, so that the engine cites the database's ids."""

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self.chat = chat

    def draft(
        self, role: messages.Role, content: Content, created_at: datetime
    ) -> messages.Message:
        row = Message(role=role, created_at=created_at)
        row.write(super().draft(role, content, created_at).parts)
        with tree.editing(self.chat.pk) as self.chat:
            return tree.add(self.chat, row, parent=self.chat.leaf).value


class Recording(Session):
    """It queues no job and writes nothing in the ledger, so no model is called or billed."""

    transcript: _StoredTranscript

    def __init__(self, chat: Chat, policy: Policy, setup: Setup) -> None:
        super().__init__(setup, policy.value.pinned_prompt)
        self.transcript = _StoredTranscript(chat)
        self._policy, self._cache = policy, PromptCache()
        self._prompt = Prompt.objects.create(chat=chat, text=self.pinned_prompt)
        self._compactions: list[Compaction] = []
        #: Stored versions, by the engine's ids for them.
        self._facts: dict[int, Fact] = {}

    def play(self, exchange: Exchange, at: datetime) -> None:
        assembly = self.ask(exchange.question, at)
        self._store_memory(at)
        row = self._manifest(assembly.manifest)
        usage = self._cache.send(prefixes(assembly.request, self.setup.token_ratio), at)
        row.full_history = sum(message.tokens for message in self.transcript.messages)
        row.signals = [stored.dump(signal) for signal in self.answer(exchange.reply, at).signals]
        self._store_memory(at)

        row.chat, row.reply = self.transcript.chat, self.transcript.chat.messages.latest("depth")
        usage = replace(usage, output=round(row.reply.tokens * self.setup.token_ratio))
        row.usage, row.cost = stored.dump(usage), ledger.cost(self.setup.model.name, usage)
        row.save()
        signals.reviewed.send(Manifest, manifest=_dated(row, at))
        row.reply.rating = exchange.rating
        row.reply.save(update_fields=["rating"])
        transcript_signals.rated.send(Message, message=row.reply, previous=0)

    def tidy(self, trigger: memory.Trigger, at: datetime, focus: str = "") -> Outcome:
        began = time.monotonic()
        outcome = super().tidy(trigger, at, focus)
        seconds = time.monotonic() - began
        self._store_memory(at)
        attempt = Attempt.objects.create(
            chat=self.transcript.chat,
            policy=self._policy,
            compaction=self._compactions[-1] if outcome.compaction else None,
            trigger=trigger,
            result=Attempt.Result.DONE if outcome.compaction else Attempt.Result.SKIPPED,
            refusals=[stored.dump(refusal) for refusal in outcome.refusals],
            seconds=seconds,
        )
        counting.count_attempt(_dated(attempt, at))
        return outcome

    def _manifest(self, sent: manifest.Manifest) -> Manifest:
        versions = {
            name: tuple(self._facts[id_].pk for id_ in getattr(sent, name))
            for name in ("core_facts", "further_facts", "reminders")
        }
        return Manifest(
            policy=self._policy,
            compaction=self._compactions[-1] if self._compactions else None,
            prompt=self._prompt,
            content=stored.dump(sent) | versions,
            model=stored.dump(self.setup.model),
        )

    def _store_memory(self, at: datetime) -> None:
        with changing(self.transcript.chat.pk) as state:
            state.tidies, state.crowded = self.progress.tidies, self.review.crowded
            for fact in self.facts:
                if fact.id not in self._facts:
                    source = {"source_id": fact.source_id, "as_of": fact.source_id}
                    row = facts.row(fact, state.chat, depth=fact.depth, **source)
                    row.save()
                    self._facts[fact.id] = _dated(row, at)
            for value in self.compactions[len(self._compactions) :]:
                branch = Branch.on_show(state.chat)
                compaction = compactions.store(
                    value,
                    branch,
                    depth=branch.depth,
                    parent=self._compactions[-1] if self._compactions else None,
                    policy=self._policy,
                    signals=self.review.signals,
                )
                self._compactions.append(_dated(compaction, at))
                counting.count_compaction(compaction)


def _dated[Dated: (Attempt, Compaction, Fact, Manifest)](row: Dated, at: datetime) -> Dated:
    """These models stamp themselves with the present when they are first saved."""
    row.created_at = at
    row.save(update_fields=["created_at"])
    return row
