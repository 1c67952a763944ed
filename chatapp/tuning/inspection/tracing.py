"""Whether some words were in a reply's context and, if not, what let them go."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from django.utils.functional import cached_property

from chatapp.memory import contexts, facts
from chatapp.memory.models import Compaction, Fact, Manifest
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Message
from chatapp.tuning.inspection.measures import turn
from compaction.memory import Mask
from compaction.messages import ToolResult, part_text
from compaction.redaction import redact

_AROUND = 90
_PAGE = 500
_OUR_TAGS = re.compile(r"</?tidy:[^>]*>")


@dataclass(frozen=True)
class Match:
    where: str
    before: str
    words: str
    after: str


@dataclass(frozen=True)
class Said:
    message: Message
    part: int
    match: Match

    @property
    def turn(self) -> int:
        return turn(self.message.depth)


@dataclass(frozen=True)
class Reason:
    #: The part of the context that could have had the words.
    part: str
    text: str
    #: The compaction or fact to blame, if any.
    cause: Compaction | Fact | None = None


class Trace:
    """Case, spacing and the shape of apostrophes are ignored."""

    def __init__(self, manifest: Manifest, phrase: str) -> None:
        self.manifest = manifest
        self._branch = Branch(manifest.chat, manifest.chat.place_above(manifest.reply))
        words = (re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split())
        self._pattern = re.compile(r"\s+".join(words), re.IGNORECASE)

    @cached_property
    def matches(self) -> list[Match]:
        """The first place in each block of the request, and in what the reply looked up."""
        blocks = [(part, text) for part, _, text in contexts.sections(self.manifest)]
        parts = self.manifest.reply.value.parts
        blocks += [("looked up", part.text) for part in parts if isinstance(part, ToolResult)]
        found = (self._find(part, _OUR_TAGS.sub("", text)) for part, text in blocks)
        return list(filter(None, found))

    @cached_property
    def said(self) -> Said | None:
        """The last place above the reply where the transcript has the words."""
        for last in range(self._branch.depth, -1, -_PAGE):
            for message in reversed(self._branch.between(last - _PAGE + 1, last)):
                for number, part in enumerate(message.value.parts):
                    if match := self._find(message.role, part_text(part)):
                        return Said(message, number, match)
        return None

    @property
    def reasons(self) -> list[Reason]:
        """Why each way that the words could have reached the model did not carry them."""
        if self.said and self._forgotten(self.said):
            return [Reason("forgotten", "The person asked to forget them, so they were taken out.")]
        return [*self._transcript(), *self._summary(), *self._facts()]

    def _forgotten(self, said: Said) -> bool:
        forgotten = [fact.version for fact in Fact.objects.filter(pk__in=self.manifest.forgotten)]
        text = part_text(said.message.value.parts[said.part])
        return not self._pattern.search(redact(text, forgotten))

    def _transcript(self) -> Iterator[Reason]:
        if not (said := self.said):
            yield Reason(
                "recent", "No message above this reply has them, or it has since been deleted."
            )
        elif said.message.depth < self.manifest.value.verbatim_from:
            yield Reason(
                "recent",
                f"Turn {said.turn} was no longer sent word for word, and recall did not bring "
                "these words back.",
                self._since(lambda one: said.message.depth < one.value.verbatim_from),
            )
        else:
            masks = {Mask(said.message.pk, said.part, form) for form in ("mask", "preview")}
            yield Reason(
                "recent",
                f"Turn {said.turn} was sent, with that part shortened to a stand-in.",
                self._since(lambda one: not masks.isdisjoint(one.value.masks)),
            )

    def _summary(self) -> Iterator[Reason]:
        def lacks(one: Compaction) -> bool:
            return not any(self._pattern.search(line.text) for line in one.value.summary)

        if all(map(lacks, self._lineage)):
            yield from [Reason("summary", "No summary had them.")] if self._lineage else []
        elif dropper := self._since(lacks):
            yield Reason("summary", "It had them for a while, and then lost them.", dropper)
        else:
            yield Reason("summary", "It has them, in a line that was left out of this request.")

    def _facts(self) -> Iterator[Reason]:
        chat, sent_at = self.manifest.chat, self.manifest.created_at
        known = [fact for fact in facts.events(chat) if fact.created_at <= sent_at]
        active = facts.active(known, self._branch)
        holding = {
            fact.key: fact
            for fact in self._branch.keep(known)
            if not fact.retired and self._pattern.search(f"{fact.value}\n{fact.quote}")
        }
        for key, fact in holding.items():
            if active.get(key) != fact:
                yield Reason("facts", "A fact had them, and was replaced or withdrawn.", fact)
            elif fact.pk in (*self.manifest.value.core_facts, *self.manifest.value.further_facts):
                yield Reason("facts", "A fact that rests on them was sent, in other words.", fact)
            else:
                yield Reason("facts", "A fact has them, and was not chosen for this request.", fact)
        if not holding:
            yield Reason("facts", "No fact had them.")

    @cached_property
    def _lineage(self) -> list[Compaction]:
        """The compaction that the request rested on, then each one before it."""
        last = self.manifest.compaction_id
        earlier = self.manifest.chat.compactions.filter(pk__lte=last or 0).in_bulk()
        lineage = []
        while last in earlier:
            lineage.append(earlier[last])
            last = earlier[last].parent_id
        return lineage

    def _since(self, holds: Callable[[Compaction], bool]) -> Compaction | None:
        """The compaction from which this has been true without a break."""
        run = list(takewhile(holds, self._lineage))
        return run[-1] if run else None

    def _find(self, where: str, text: str) -> Match | None:
        if not (found := self._pattern.search(text)):
            return None
        start, end = max(0, found.start() - _AROUND), found.end() + _AROUND
        before = "…" * (start > 0) + text[start : found.start()]
        return Match(where, before, found[0], text[found.end() : end] + "…" * (end < len(text)))
