"""One tier of a tidy by the summariser. It proposes changes; code checks and makes them."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from compaction.facts import kinds, offers, prose
from compaction.facts.ledger import Ledger
from compaction.memory import Line, Tier, Trigger
from compaction.messages import Message
from compaction.quoting import tag
from compaction.redaction import redact
from compaction.request import Request
from compaction.summariser import reading, transcript
from compaction.summariser.answers import NewLine, Refused, SummaryAnswer
from compaction.summariser.asking import Asker
from compaction.summariser.transcript import Entry
from compaction.tidying import lines
from compaction.tidying.job import Job
from compaction.tokens import count
from compaction.words import UNSPACED, mostly_unspaced, terms

_EVIDENCE = {
    Trigger.REPETITION: "The assistant is repeating itself. Note what has been said already.",
    Trigger.CORRECTIONS: "The user had to correct the assistant. Note what is right.",
    Trigger.TOOL_LOOP: "The assistant keeps making one tool call. Note what came of it.",
    Trigger.DRIFT: "The topic has changed. Note the new intent, and close what was left.",
    Trigger.CONTRADICTION: "A reply contradicts a fact. Note which of the two holds.",
}


class NoSmaller(Refused):
    pass


@dataclass
class Notes:
    """The summary and the facts as they stand after each piece."""

    job: Job
    asker: Asker
    tier: Tier
    ledger: Ledger
    summary: list[Line]
    goal_changed: bool = False
    _names: dict[str, Line] = field(default_factory=dict)

    def read(self, first: int, summarise: range) -> None:
        job, policy = self.job, self.job.setup.policy
        messages = reading.messages(job.snapshot.history, first, job.read_through)
        waiting = deque(transcript.entries(messages, summarise, job.snapshot.forgotten, policy))
        since = min(job.unread_from, job.facts_read_through + 1)
        while waiting:
            shown, known = offers.known(self.ledger, self.asker.facts_room)
            sections = [self._summary(), known, self._evidence(), self._focus()]
            piece = transcript.take_piece(waiting, self.asker.room(self._request(sections)))
            request = self._request([*sections, transcript.render(piece)])
            with self.asker.ask(SummaryAnswer, request, self.tier) as answer:
                self._merge(answer, piece)
                read = [entry.message for entry in piece]
                offers.weigh(answer.facts, shown, read, self.ledger, policy, since)

    def _request(self, sections: Sequence[str]) -> Request:
        policy = self.job.setup.policy
        length = f"The whole summary must stay under {self._room() * 2 // 3} words."
        prompt = f"{policy.summary_prompt}\n{length}\n\n{offers.prompt(policy)}"
        return self.asker.request(SummaryAnswer, prompt, kinds(policy), sections)

    def _room(self) -> int:
        return min(lines.room(self.job.setup), self.asker.summariser.window // 8)

    def _summary(self) -> str:
        self._names = {f"L{number}": line for number, line in enumerate(self.summary, 1)}
        tags = []
        for name, line in self._names.items():
            locked = {"locked": "yes"} if line.author == "person" else {}
            text = redact(line.text, self.ledger.forgotten)
            tags.append(tag("line", text, id=name, section=line.section, **locked))
        return transcript.enclose("summary", tags)

    def _focus(self) -> str:
        focus = transcript.excerpt(self.job.focus, self.job.setup.policy.excerpt_characters)
        return focus and tag("focus", redact(focus, self.ledger.forgotten))

    def _evidence(self) -> str:
        snapshot, tags = self.job.snapshot, []
        for signal in self.job.signals:
            if signal.fired and signal.trigger in _EVIDENCE:
                facts = (fact for fact in snapshot.facts if fact.key in signal.facts)
                said = [f"Fact: {fact.subject}: {fact.value}" for fact in facts]
                said += map(self._quoted, snapshot.history.get(signal.messages).values())
                body = redact("\n".join([_EVIDENCE[signal.trigger], *said]), snapshot.forgotten)
                tags.append(tag("signal", body, kind=signal.trigger))
        return transcript.enclose("evidence", tags)

    def _quoted(self, message: Message) -> str:
        # The last reply may be regenerated, and the tidy must hold on that branch too.
        if message.depth > self.job.read_through:
            return "It shows in the reply to the newest message."
        return f"See message {message.depth}."

    def _merge(self, answer: SummaryAnswer, piece: Sequence[Entry]) -> None:
        by_depth = {entry.message.depth: entry for entry in piece}
        added = [
            lines.line(new.section, new.text, _sources(new, by_depth), "model")
            for new in answer.add
            if any(map(str.isalnum, new.text))
        ]
        named = (self._names.get(name) for name in answer.drop)
        dropped = [line for line in named if line and line.author != "person"]
        _check(added, dropped, [entry for entry in piece if entry.summarise])
        kept = (line for line in self.summary if line not in dropped)
        most_quoted = self.job.setup.policy.quoted_lines
        self.summary = lines.fitted(lines.merged(kept, added), self._room(), most_quoted)
        self.goal_changed |= answer.goal_changed


def _check(added: Sequence[Line], dropped: Sequence[Line], leaving: Sequence[Entry]) -> None:
    if not leaving:
        return
    if not added:
        raise Refused("The summary was empty.")
    written = " ".join(line.text for line in added)
    replaced = sum(count(line.text) for line in dropped)
    if count(written) - replaced >= count(transcript.render(leaving)):
        raise NoSmaller("The summary was no smaller than the messages.")
    asked = " ".join(prose.blanked(e.text) for e in leaving if e.message.role == "user")
    if mostly_unspaced(asked) and not re.search(f"[{UNSPACED}]", written):
        raise Refused("The summary was not in the chat's language.")


def _sources(new: NewLine, piece: Mapping[int, Entry]) -> list[int]:
    """Forgetting and deleting go by sources, so a line that cites none gets the likeliest."""
    if cited := [piece[depth].message.id for depth in new.sources if depth in piece]:
        return cited
    words = set(terms(new.text))
    return [max(piece.values(), key=lambda e: len(words.intersection(terms(e.text)))).message.id]
