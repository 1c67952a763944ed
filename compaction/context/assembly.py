"""From a branch to a request and its manifest, and from a manifest back to that request."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from compaction.context import prompt
from compaction.context.branch import Branch
from compaction.context.choosing import choose_beside, choose_memory, essentials
from compaction.context.fitting import Fit, fit
from compaction.context.plan import Beside, Layout, Memory, Plan
from compaction.context.writer import Writer, forms_of
from compaction.inputs import Setup, Snapshot
from compaction.manifest import Manifest
from compaction.memory import Compaction, Fact, Tier, Trigger
from compaction.messages import File, Part, part_text
from compaction.request import Request

_STALE_TURNS = 3


@dataclass(frozen=True, slots=True)
class Assembly:
    request: Request
    manifest: Manifest
    #: The provisional fit that the request rests on, for the caller to store.
    fit: Compaction | None = None


def assemble(snapshot: Snapshot, setup: Setup, *, shrink: float = 1.0) -> Assembly:
    """The request for the user message that ends the tail. Raises `TooLarge`.

    With `shrink` below 1, it is at most that share of the request it would otherwise be.
    """
    if not snapshot.tail or snapshot.tail[-1].role != "user":
        raise ValueError("The tail must end in the message to answer.")
    branch = Branch.of(snapshot, setup, asking=True)
    writer = branch.writer
    ceiling = writer.limits.ceiling
    if shrink < 1:
        ceiling = int(assemble(snapshot, setup).manifest.sizes.total * shrink)
    fitted = fit(branch, ceiling)
    plan = _plan(fitted)
    layout = plan.layout(writer)
    manifest = _manifest(plan, layout, fitted)
    provisional = None
    if fitted.branch.compaction != snapshot.compaction:
        provisional = fitted.branch.record(branch, Trigger.HARD_LIMIT, Tier.PROVISIONAL)
    return Assembly(layout.request(manifest.max_output), manifest, provisional)


def rebuild(manifest: Manifest, snapshot: Snapshot, setup: Setup) -> Request:
    """The request that this manifest records, less whatever was since forgotten or deleted."""
    return _recorded(manifest, snapshot, setup).request(manifest.max_output)


def sections(manifest: Manifest, snapshot: Snapshot, setup: Setup) -> list[tuple[str, str, str]]:
    """The same content as (part, role, text). Tools and system prompt have the role "system"."""
    layout = _recorded(manifest, snapshot, setup)
    tools = prompt.TOOLS if layout.tool_tokens else ()
    return [
        *(("tools", "system", f"{tool.name}: {tool.description}") for tool in tools),
        ("pinned", "system", layout.system),
        *((piece.name, piece.role, _shown(piece.part)) for piece in layout.pieces),
    ]


def _plan(fitted: Fit) -> Plan:
    branch, writer, memory = fitted.branch, fitted.branch.writer, fitted.branch.memory
    free = fitted.usable - branch.tokens
    if free < 0:
        documents = Memory(restored=essentials(memory, writer).restored)
        # Measured without the memory, so that a note which opens the chat is counted.
        taken = branch.plan(documents).layout(writer).sizes().total
        memory = choose_memory(branch.snapshot, writer, max(0, fitted.usable - taken))
        free = fitted.usable - branch.plan(memory).layout(writer).sizes().total
    beside = choose_beside(branch.snapshot, writer, memory, max(0, free))
    return replace(branch.plan(memory), beside=beside)


def _manifest(plan: Plan, layout: Layout, fitted: Fit) -> Manifest:
    branch, writer, memory = fitted.branch, fitted.branch.writer, plan.memory
    sent = {line.id for line in memory.lines}
    return Manifest(
        sizes=layout.sizes(),
        budget=fitted.limit,
        verbatim_from=plan.verbatim_from,
        core_facts=tuple(fact.id for fact in memory.facts),
        further_facts=tuple(fact.id for fact in plan.beside.facts),
        pins=tuple(pin.id for pin in memory.pins),
        recalled=plan.beside.recalled,
        stale_bulk=_stale_bulk(branch, layout),
        token_ratio=writer.setup.token_ratio,
        allowance=max(0, fitted.limit - writer.limits.budget),
        reminders=tuple(fact.id for fact in plan.beside.reminders),
        opening=memory.opening_characters,
        dropped_lines=tuple(line.id for line in branch.compaction.summary if line.id not in sent),
        restored=memory.restored,
        masks=plan.masks,
        max_output=prompt.max_output(branch.snapshot.tail[-1], writer.setup),
    )


def _stale_bulk(branch: Branch, layout: Layout) -> int:
    fresh = min(branch.starts[-_STALE_TURNS:], default=0)
    forms = forms_of(branch.compaction.masks)
    old = (message for message in branch.snapshot.tail if message.depth < fresh)
    pieces = [piece for message in old for piece in branch.writer.message(message, forms)]
    return sum(piece.tokens for piece in (*layout.memory, *pieces) if piece.bulk)


def _recorded(manifest: Manifest, snapshot: Snapshot, setup: Setup) -> Layout:
    versions = {fact.id: fact for fact in snapshot.facts}

    def facts(ids: Iterable[int]) -> tuple[Fact, ...]:
        return tuple(versions[id_] for id_ in ids if id_ in versions)

    summary = snapshot.compaction.summary
    memory = Memory(
        opening=snapshot.opening,
        opening_characters=manifest.opening,
        facts=facts(manifest.core_facts),
        pins=tuple(pin for pin in snapshot.pins if pin.id in manifest.pins),
        lines=tuple(line for line in summary if line.id not in manifest.dropped_lines),
        restored=manifest.restored,
    )
    *recent, message = (m for m in snapshot.tail if m.depth >= manifest.verbatim_from)
    beside = Beside(manifest.recalled, facts(manifest.further_facts), facts(manifest.reminders))
    plan = Plan(
        snapshot.pinned_prompt,
        manifest.verbatim_from,
        memory,
        recent,
        manifest.masks,
        message,
        beside,
    )
    return plan.layout(Writer(setup, snapshot, tools=manifest.sizes.tools > 0))


def _shown(part: Part) -> str:
    return f"[{part.name}]" if isinstance(part, File) else part_text(part)
