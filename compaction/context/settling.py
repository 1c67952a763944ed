"""A tidy's share of the context: where it cuts, and what it masks and restores."""

from dataclasses import replace

from compaction.context.branch import Branch
from compaction.context.gauge import soft_threshold
from compaction.context.masking import let_documents_go, mask_by_pressure
from compaction.context.restoring import restore
from compaction.context.writer import forms_of, total
from compaction.inputs import Setup, Snapshot
from compaction.memory import Compaction


def cut_point(snapshot: Snapshot, setup: Setup, *, eager: bool = False) -> int:
    """The `verbatim_from` that a tidy should move to: the start of one of the newest turns.

    An eager tidy keeps fewer turns than the policy asks when it would otherwise gain little.
    """
    branch, policy = Branch.of(snapshot, setup), setup.policy
    first = snapshot.tail[0].depth if snapshot.tail else snapshot.compaction.verbatim_from
    keep = policy.keep_recent_turns
    if eager and len(branch.starts) < keep + policy.least_recent_turns:
        keep = min(keep, policy.least_recent_turns)
    cuts = branch.starts[-keep:]
    forms = forms_of(snapshot.compaction.masks)
    for cut in cuts[:-1]:
        kept = (p for m in snapshot.tail if m.depth >= cut for p in branch.writer.message(m, forms))
        if total(piece for piece in kept if not piece.document) <= branch.writer.limits.recent:
            return cut
    return cuts[-1] if cuts else first


def settle(draft: Compaction, snapshot: Snapshot, setup: Setup) -> Compaction:
    """The draft with its masks, restored files and sizes. Those that it came with are ignored."""
    before, old = Branch.of(snapshot, setup), snapshot.compaction
    first = snapshot.tail[0].depth if snapshot.tail else draft.verbatim_from
    earlier = (
        snapshot.history.between(draft.verbatim_from, first - 1)
        if draft.verbatim_from < first
        else ()
    )
    returned = {message.id for message in earlier}
    carried = replace(
        draft,
        verbatim_from=min(first, draft.verbatim_from),
        masks=old.masks,
        restored=tuple(span for span in old.restored if span.message_id not in returned),
    )
    whole = replace(snapshot, tail=(*earlier, *snapshot.tail), compaction=carried)
    branch = let_documents_go(Branch.of(whole, setup), whole.tail).cut(draft.verbatim_from)
    branch = restore(mask_by_pressure(branch), snapshot, soft_threshold(branch))
    return replace(branch.compaction, tokens_before=before.tokens, tokens_after=branch.tokens)
