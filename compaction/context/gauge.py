"""How full the next request is, and how full it may get before a tidy."""

from collections.abc import Sequence
from dataclasses import dataclass

from compaction.context import blocks
from compaction.context.branch import Branch
from compaction.context.items import code_blocks
from compaction.context.writer import Piece, Writer, forms_of, total
from compaction.inputs import Setup, Snapshot
from compaction.manifest import Sizes
from compaction.messages import Message, part_text

# English prose has over four characters to a token. Logs, tables and data have under three.
_DENSE_CHARACTERS = 3


@dataclass(frozen=True, slots=True)
class Gauge:
    """`budget` and `soft` both include the allowance for documents that are being discussed."""

    sizes: Sizes
    budget: int
    soft: int


def measure(snapshot: Snapshot, setup: Setup) -> Gauge:
    """The next request, before its new message and what is recalled for that."""
    branch = Branch.of(snapshot, setup)
    limits = branch.writer.limits
    budget = min(limits.ceiling, limits.budget + branch.allowance)
    return Gauge(branch.layout.sizes(), budget, soft_threshold(branch) + branch.allowance)


def pins_fit(pins: Sequence[Message], setup: Setup) -> bool:
    writer = Writer(setup)
    return total(blocks.pins(writer, pins)) <= writer.limits.pins


def soft_threshold(branch: Branch) -> int:
    """Lower for a dense chat, and where recent turns would crowd out recall."""
    limits, policy = branch.writer.limits, branch.writer.setup.policy
    soft = round(limits.soft * (1 - policy.dense_discount * _density(branch)))
    if not branch.compaction.verbatim_from:
        return soft
    forms = forms_of(branch.compaction.masks)
    keep = min(branch.starts[-policy.keep_recent_turns :], default=0)
    older = (message for message in branch.snapshot.tail if message.depth < keep)
    freed = total(p for m in older for p in branch.writer.message(m, forms) if not p.document)
    return min(soft, max(limits.budget - limits.recall, branch.load - freed + policy.least_step))


def _density(branch: Branch) -> float:
    """The share of the recent turns that is code, logs, files and tool output."""
    pieces = [piece for piece in branch.layout.recent if not piece.document]
    ratio = branch.writer.setup.token_ratio
    return sum(piece.tokens * _dense_share(piece, ratio) for piece in pieces) / max(
        1, total(pieces)
    )


def _dense_share(piece: Piece, ratio: float) -> float:
    text = part_text(piece.part)
    tabular = "\n" in text and len(text) * ratio < piece.tokens * _DENSE_CHARACTERS
    if piece.bulk or (tabular and text.isascii()):
        return 1
    return sum(end - start for start, end in code_blocks(text)) / len(text)
