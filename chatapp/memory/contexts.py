"""The context of one reply: assembling and recording it, and building it again later."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

from chatapp.llm import embedding, ledger
from chatapp.llm.events import Spent
from chatapp.llm.models import Purpose
from chatapp.memory import compactions, reviewing, stored
from chatapp.memory.changing import Overtaken, changing, locked
from chatapp.memory.models import Fact, Manifest, Prompt
from chatapp.memory.standpoint import Standpoint, for_model, opening, remembered
from chatapp.transcript import attachments
from chatapp.transcript.models import Chat, Message
from compaction import budget, context, tools
from compaction.inputs import Model, Setup, Snapshot
from compaction.messages import File, Part, ToolResult, ToolUse, count_parts
from compaction.recall.query import Query
from compaction.request import Request

#: In messages. A shorter chat is usually sent whole.
_LIKELY_TO_RECALL = 50
_ahead = ThreadPoolExecutor(1, "anticipating")


@dataclass(frozen=True)
class Context:
    request: Request
    #: The bytes of its images and PDFs.
    files: Mapping[File, bytes]
    snapshot: Snapshot
    setup: Setup
    #: Not yet stored: the first token does not wait for that.
    manifest: Manifest

    def run_tool(self, use: ToolUse, written: Sequence[Part]) -> ToolResult:
        """Its result fits in what the budget has left beside the reply so far."""
        sent = self.manifest.value
        room = sent.budget - sent.sizes.total - ceil(count_parts(written) * sent.token_ratio)
        return tools.run(use, self.snapshot, self.setup, room=room)


def anticipate(chat: Chat, text: str) -> Future[Query] | None:
    """Embed a question on another core while it is being stored. Recall will find it cached."""
    if chat.leaf and chat.leaf.depth >= _LIKELY_TO_RECALL and (embedder := embedding.if_loaded()):
        return _ahead.submit(Query.of, text, embedder)
    return None


def assemble(reply: Message, shrink: float = 1.0) -> Context:
    """Raises `context.TooLarge`."""
    while True:
        with suppress(Overtaken):
            return _assemble(reply, shrink)


def _assemble(reply: Message, shrink: float) -> Context:
    at = Standpoint(reply.chat, reply.chat.place_above(reply))
    snapshot, compaction = at.snapshot, at.compaction
    assembly = context.assemble(snapshot, at.setup, shrink=shrink)
    if assembly.fit:
        with changing(at.chat.pk, began_at=at.memory.revision) as memory:
            compaction = compactions.store(
                assembly.fit,
                at.branch.within(memory.chat),
                depth=at.branch.depth,
                parent=compaction,
                policy=at.policy,
            )
        snapshot = replace(snapshot, compaction=compaction.value)
    parts = [block.part for turn in assembly.request.turns for block in turn.blocks]
    files = {part: attachments.load(at.chat, part) for part in parts if isinstance(part, File)}
    manifest = Manifest(
        reply=reply,
        chat=at.chat,
        policy=at.policy,
        compaction=compaction,
        forgotten=[fact.pk for fact in at.forgotten],
        forgotten_at=snapshot.forgotten_at,
        unread=[
            part.attachment
            for part in snapshot.tail[-1].parts
            if isinstance(part, File)
            and not part.text
            and part.attachment not in {f.attachment for f in files}
        ],
    )
    manifest.value = assembly.manifest
    return Context(assembly.request, files, snapshot, at.setup, manifest)


def record(chat: Chat, sent: Context, spent: Spent | None, first_token_ms: int | None) -> None:
    """Store what a reply was sent and what it cost, and have the turn reviewed.

    Call it while the chat is being edited.
    """
    manifest, model = sent.manifest, sent.setup.model.name
    manifest.content, manifest.model = stored.dump(manifest.value), stored.dump(sent.setup.model)
    with locked(chat) as memory:
        memory.last_result = ""
        if text := sent.snapshot.pinned_prompt:
            manifest.prompt, _ = Prompt.objects.get_or_create(chat=memory.chat, text=text)
        if spent:
            manifest.usage = stored.dump(spent.usage)
            manifest.cost = ledger.record(
                model,
                spent.usage,
                purpose=Purpose.REPLY,
                user_id=memory.chat.owner_id,
                chat_id=memory.chat.pk,
                context=spent.first_context,
            ).cost
            memory.token_ratios[model] = budget.calibrate(
                sent.setup.token_ratio, manifest.value.sizes.total, spent.first_context
            )
        manifest.first_token_ms = first_token_ms
        manifest.save(force_insert=True)
        reviewing.review_later(manifest)


def sections(manifest: Manifest) -> list[tuple[str, str, str]]:
    """What a reply was sent, part by part, less anything that has been deleted since."""
    value, chat = manifest.value, manifest.chat
    at = Standpoint(chat, chat.place_above(manifest.reply))
    versions = Fact.objects.in_bulk(
        [*value.core_facts, *value.further_facts, *value.reminders, *manifest.forgotten]
    )
    forgotten = [versions.pop(pk) for pk in manifest.forgotten if pk in versions]
    tail = tuple(at.history.between(value.verbatim_from, at.branch.depth))
    snapshot = Snapshot(
        tail=tail,
        history=at.history,
        compaction=remembered(manifest.compaction, forgotten),
        pinned_prompt=manifest.prompt.text if manifest.prompt else "",
        opening=opening(at.history, tail),
        facts=tuple(fact.version for fact in versions.values()),
        pins=tuple(at.history.get(value.pins).values()),
        forgotten=tuple(fact.version for fact in forgotten),
        forgotten_at=manifest.forgotten_at,
    )
    model = stored.load(Model, manifest.model)
    setup = Setup(for_model(manifest.policy, model), model, value.token_ratio)
    return context.sections(value, snapshot, setup)
