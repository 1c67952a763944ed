"""A branch as it would be sent under one compaction, so that alternatives can be weighed."""

from collections.abc import Iterable
from dataclasses import replace

from compaction.context import blocks, prompt
from compaction.context.choosing import choose_memory
from compaction.context.plan import Memory, Plan, turn_starts
from compaction.context.writer import Writer, forms_of
from compaction.inputs import Setup, Snapshot
from compaction.memory import Compaction, Mask, Tier, Trigger
from compaction.messages import Message, Span, part_text


class Branch:
    def __init__(self, snapshot: Snapshot, writer: Writer, *, asking: bool) -> None:
        self.snapshot = snapshot
        self.compaction = snapshot.compaction
        self.writer = writer
        #: Whether the tail ends in a message that is about to be answered.
        self.asking = asking
        self.starts = turn_starts(snapshot.tail)
        self.memory = choose_memory(snapshot, writer, writer.limits.ceiling)
        self.layout = self.plan(self.memory).layout(writer)
        self.tokens = self.layout.sizes().total
        #: The tokens that documents add to the budget.
        self.allowance = min(self.layout.documents(), writer.setup.policy.document_tokens)

    @classmethod
    def of(cls, snapshot: Snapshot, setup: Setup, *, asking: bool = False) -> Branch:
        writer = Writer(setup, snapshot, tools=prompt.offers_tools(setup))
        return cls(snapshot, writer, asking=asking)

    @property
    def load(self) -> int:
        """The tokens that count against the budget."""
        return self.tokens - self.allowance

    def plan(self, memory: Memory) -> Plan:
        tail, compaction = self.snapshot.tail, self.compaction
        return Plan(
            pinned_prompt=self.snapshot.pinned_prompt,
            verbatim_from=compaction.verbatim_from,
            memory=memory,
            recent=tail[:-1] if self.asking else tail,
            masks=compaction.masks,
            message=tail[-1] if self.asking else None,
        )

    def under(self, compaction: Compaction) -> Branch:
        tail = tuple(m for m in self.snapshot.tail if m.depth >= compaction.verbatim_from)
        snapshot = replace(self.snapshot, compaction=compaction, tail=tail)
        return Branch(snapshot, self.writer, asking=self.asking)

    def masked(self, masks: Iterable[Mask]) -> Branch:
        """With these masks too. A new mask replaces an older one of the same part."""
        merged = {(mask.message_id, mask.part): mask for mask in (*self.compaction.masks, *masks)}
        return self.under(replace(self.compaction, masks=tuple(merged.values())))

    def cut(self, verbatim_from: int) -> Branch:
        """Without the earlier messages. A document that is still whole moves into the memory."""
        staying = {message.id for message in self.snapshot.tail if message.depth >= verbatim_from}
        held = [
            Span(message.id, number, 0, len(part_text(message.parts[number])))
            for message in self.snapshot.tail
            if message.id not in staying
            for number in self._whole_parts(message)
        ]
        return self.under(
            replace(
                self.compaction,
                verbatim_from=verbatim_from,
                masks=tuple(mask for mask in self.compaction.masks if mask.message_id in staying),
                restored=(*self.compaction.restored, *held),
            )
        )

    def documents(self) -> list[Message]:
        """The messages that are sent whole under the allowance, oldest first."""
        held = {
            message.id: message
            for span, message in self.writer.sources(self.compaction.restored)
            if blocks.is_whole_document(self.writer, message, span)
        }
        return [*held.values(), *filter(self._whole_parts, self.snapshot.tail)]

    def previewing(self, document: Message) -> Branch:
        if document.depth >= self.compaction.verbatim_from:
            parts = self._whole_parts(document)
            return self.masked(Mask(document.id, number, "preview") for number in parts)
        most = self.writer.setup.policy.preview_characters
        restored = tuple(
            replace(span, end=min(most, span.end - 1)) if span.message_id == document.id else span
            for span in self.compaction.restored
            if span.message_id != document.id or span.end
        )
        return self.under(replace(self.compaction, restored=restored))

    def record(self, before: Branch, trigger: Trigger, tier: Tier) -> Compaction:
        """This state as a compaction that needed no summariser.

        It reads through the newest user message, so that it survives a regenerated reply.
        """
        asked = (message.depth for message in before.snapshot.tail if message.role == "user")
        return replace(
            self.compaction,
            read_through=max([self.compaction.read_through, *asked]),
            trigger=trigger,
            tier=tier,
            compactor="",
            tokens_before=before.tokens,
            tokens_after=self.tokens,
            id=0,
        )

    def _whole_parts(self, message: Message) -> list[int]:
        parts = self.writer.document_parts(message)
        masked = forms_of(self.compaction.masks).get(message.id, {}) if parts else {}
        return [number for number in parts if number not in masked]
