"""Making room at the hard limit without a summariser: previews, then masks, then trimming."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Literal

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
    tail = branch.snapshot.tail
    if tail[0].depth > branch.compaction.verbatim_from:
        branch = branch.cut(tail[0].depth)
    branch = _fit_message(branch, ceiling)
    least = _bare(branch)
    bounds = _Bounds(max(ceiling, least.tokens), _outsize(least))
    branch = _fit_documents(branch, bounds.ceiling)
    if branch.tokens > bounds.usable(branch):
        branch = _make_room(branch, bounds)
    return Fit(branch, bounds.limit(branch), bounds.usable(branch))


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
        limits = branch.writer.limits
        spare = limits.budget - limits.soft
        return branch.tokens <= min(self.usable(branch), self.limit(branch) - spare)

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


def _fit_message(branch: Branch, ceiling: int) -> Branch:
    """A file too large for the window becomes a preview, if the model has tools to read on."""
    message, writer = branch.snapshot.tail[-1], branch.writer
    files = [at for at, part in enumerate(message.parts) if isinstance(part, File) and part.text]
    if writer.tools and files:
        for number in sorted(files, key=part_tokens(message).__getitem__, reverse=True):
            if _bare(branch).tokens > ceiling:
                branch = branch.masked([Mask(message.id, number, "preview")])
    if (tokens := _bare(branch).tokens) > writer.limits.ceiling:
        raise TooLarge(tokens, writer.limits.ceiling)
    return branch


def _fit_documents(branch: Branch, ceiling: int) -> Branch:
    """The oldest documents become previews until the rest fit their allowance and the window."""
    limits, policy = branch.writer.limits, branch.writer.setup.policy
    for document in branch.documents():
        whole = branch.layout.documents()
        talk = max(min(branch.tokens - whole, limits.budget), _bare(branch).load)
        if document is not branch.snapshot.tail[-1] and whole > min(
            policy.document_tokens, ceiling - talk
        ):
            branch = branch.previewing(document)
    return branch


def _make_room(branch: Branch, bounds: _Bounds) -> Branch:
    for kind in Kind:
        branch = mask_kind(branch, kind)
        if bounds.roomy(branch):
            return branch
    first, new = branch.compaction.verbatim_from, branch.snapshot.tail[-1]
    cuts = [first, *(depth for depth in branch.starts if first < depth < new.depth)]
    # The last turn is what the new message answers, so it is given up only when it cannot fit.
    at = bisect_left(cuts[:-1], True, key=lambda depth: bounds.roomy(branch.cut(depth)))
    trimmed = branch.cut(cuts[at])
    for form in _FORMS:
        for mask in _largest_first(trimmed, form):
            if bounds.holds(trimmed):
                return trimmed
            shorter = trimmed.masked([mask])
            trimmed = shorter if shorter.tokens < trimmed.tokens else trimmed
    depths = [message.depth for message in trimmed.snapshot.tail]
    at = bisect_left(depths[:-1], True, key=lambda depth: bounds.holds(trimmed.cut(depth)))
    return trimmed.cut(depths[at])


def _largest_first(branch: Branch, form: Literal["preview", "mask"]) -> list[Mask]:
    whole = {document.id for document in branch.documents()}
    least = branch.writer.setup.policy.mask_least_tokens
    sized = [
        (tokens, Mask(message.id, number, form))
        for message in branch.snapshot.tail[:-1]
        if message.id not in whole
        for number, tokens in enumerate(part_tokens(message))
        if tokens >= least
    ]
    return [mask for _, mask in sorted(sized, key=lambda pair: -pair[0])]
