"""Making room at the hard limit without a summariser: previews, then masks, then trimming."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from compaction import facts
from compaction.context.branch import Branch
from compaction.context.choosing import essentials
from compaction.context.items import Kind, part_tokens
from compaction.context.masking import mask_kind
from compaction.memory import Mask
from compaction.messages import File

_FORMS: tuple[Literal["preview", "mask"], ...] = ("preview", "mask")


class TooLarge(Exception):
    """The new message cannot fit the model's window, even with no history."""

    def __init__(self, tokens: int, ceiling: int) -> None:
        super().__init__(f"The message needs {tokens:,} tokens, and the model takes {ceiling:,}.")
        self.tokens = tokens
        self.ceiling = ceiling


@dataclass(frozen=True, slots=True)
class Fit:
    branch: Branch
    #: The most that the request may carry: the budget, with any allowance.
    limit: int
    #: The same, less the room that is kept for tool results.
    usable: int


def fit(branch: Branch, ceiling: int) -> Fit:
    """The branch itself when it fits. Otherwise one that does, with room for the next turns."""
    branch, least = _fit_message(_trim(branch, branch.snapshot.tail[0].depth), ceiling)
    bounds = _Bounds(max(ceiling, least.tokens), _outsize(least))
    while True:
        # Trimming moves documents into the memory, at a slightly different cost.
        fitted = _fit_documents(branch, bounds.ceiling, least)
        if fitted.tokens > bounds.usable(fitted):
            fitted = _make_room(fitted, bounds)
        if fitted.compaction == branch.compaction:
            return Fit(branch, bounds.limit(branch), bounds.usable(branch))
        branch = fitted


@dataclass(frozen=True, slots=True)
class _Bounds:
    ceiling: int
    outsize: int

    def limit(self, branch: Branch) -> int:
        return min(self.ceiling, branch.writer.limits.budget + branch.allowance + self.outsize)

    def usable(self, branch: Branch) -> int:
        writer = branch.writer
        reserve = writer.limits.budget * writer.setup.policy.tool_share if writer.tools else 0
        return self.limit(branch) - int(reserve)

    def roomy(self, branch: Branch) -> bool:
        """Whether it is back under the soft threshold, so that the next turns need no fit."""
        limits, limit = branch.writer.limits, self.limit(branch)
        spare = min(limit, limits.budget) * (1 - limits.soft / limits.budget)
        return branch.tokens <= min(self.usable(branch), limit - spare)

    def holds(self, branch: Branch) -> bool:
        """Whether it fits once the summary and restored files have given way."""
        writer = branch.writer
        least = branch.plan(essentials(branch.memory, writer)).layout(writer)
        return least.sizes().total <= self.usable(branch)


def _bare(branch: Branch) -> Branch:
    """The request that cannot be cut further: the prompts and the new message."""
    snapshot = replace(
        branch.snapshot, opening=None, facts=(), pins=(), tail=branch.snapshot.tail[-1:]
    )
    verbatim_from = snapshot.tail[0].depth
    compaction = replace(branch.compaction, verbatim_from=verbatim_from, summary=(), restored=())
    return Branch(replace(snapshot, compaction=compaction), branch.writer, asking=True)


def _outsize(bare: Branch) -> int:
    """What is added to the budget when the pinned prompt and the new message alone pass it.

    Neither is ever cut, and the rest of the chat still gets half the budget.
    """
    budget = bare.writer.limits.budget
    return bare.load - budget // 2 if bare.load > budget else 0


def _fit_message(branch: Branch, ceiling: int) -> tuple[Branch, Branch]:
    """The branch, and its bare request.

    A file too large for the window becomes a preview, if the model has the tools to read on.
    """
    message, writer, least = branch.snapshot.tail[-1], branch.writer, _bare(branch)
    files = [at for at, part in enumerate(message.parts) if isinstance(part, File) and part.text]
    for number in sorted(files, key=part_tokens(message).__getitem__, reverse=True):
        if writer.tools and least.tokens > ceiling:
            preview = branch.masked([Mask(message.id, number, "preview")])
            if (smaller := _bare(preview)).tokens < least.tokens:
                branch, least = preview, smaller
    if least.tokens > writer.limits.ceiling:
        raise TooLarge(least.tokens, writer.limits.ceiling)
    return branch, least


def _fit_documents(branch: Branch, ceiling: int, least: Branch) -> Branch:
    """The oldest documents become previews until the rest fit their allowance and the window."""
    limits, policy = branch.writer.limits, branch.writer.setup.policy
    for document in branch.documents():
        whole = branch.layout.documents()
        talk = max(min(branch.tokens - whole, limits.budget), least.load)
        room = min(policy.document_tokens, ceiling - talk)
        if whole > room and document is not branch.snapshot.tail[-1]:
            branch = branch.previewing(document)
    return branch


def _make_room(branch: Branch, bounds: _Bounds) -> Branch:
    for kind in Kind:
        branch = mask_kind(branch, kind)
        if bounds.roomy(branch):
            return branch
    first, new = branch.compaction.verbatim_from, branch.snapshot.tail[-1]
    turns = [first, *(depth for depth in branch.starts if first < depth < new.depth)]
    branch = _trim_until(bounds.roomy, branch, turns)
    # What is left is the turn that the new message answers. It is shortened before it is dropped.
    for mask in _largest_first(branch):
        if bounds.holds(branch):
            break
        branch = min(branch, branch.masked([mask]), key=lambda tried: tried.tokens)
    return _trim_until(bounds.holds, branch, [message.depth for message in branch.snapshot.tail])


def _trim_until(enough: Callable[[Branch], bool], branch: Branch, cuts: Sequence[int]) -> Branch:
    """Trimmed at the first cut that is enough, or else at the last."""
    at = bisect_left(cuts[:-1], True, key=lambda depth: enough(_trim(branch, depth)))
    return _trim(branch, cuts[at])


def _trim(branch: Branch, depth: int) -> Branch:
    """Until a tidy has read the trimmed turns, their facts are all that stands for them."""
    if depth <= branch.compaction.verbatim_from:
        return branch
    writer, trimmed = branch.writer, branch.cut(depth)
    core = facts.choose_core(branch.snapshot.facts, writer.setup, writer.limits.facts)
    return trimmed.under(replace(trimmed.compaction, core_facts=core))


def _largest_first(branch: Branch) -> list[Mask]:
    """Previews for the large parts before the new message, then the still shorter masks."""
    whole = {document.id for document in branch.documents()}
    least = branch.writer.setup.policy.mask_least_tokens
    parts = [
        (tokens, message.id, number)
        for message in branch.snapshot.tail[:-1]
        if message.id not in whole
        for number, tokens in enumerate(part_tokens(message))
        if tokens >= least
    ]
    parts.sort(reverse=True)
    return [Mask(message_id, number, form) for form in _FORMS for _, message_id, number in parts]
