"""Shrinking what is bulky, least important first, in steps that the cache can outlast."""

from collections.abc import Iterator, Sequence

from compaction import words
from compaction.context.branch import Branch
from compaction.context.items import Kind, kind_of, part_tokens
from compaction.context.writer import forms_of, total
from compaction.inputs import Setup, Snapshot
from compaction.memory import Compaction, Mask, Tier, Trigger
from compaction.messages import File, Message, part_text
from compaction.policy import Policy

# Words by which people point at a document without quoting it.
_POINTERS = frozenset(
    words.terms("document attachment attached pdf paragraph section clause 文档 文件 附件")
)


def mask_step(snapshot: Snapshot, setup: Setup, *, by_pressure: bool = True) -> Compaction | None:
    """The next step of masks and previews, if it is worth emptying the cache for.

    Without `by_pressure`, it only ends the allowance of documents that the talk has left behind.
    """
    before = Branch.of(snapshot, setup)
    after = let_documents_go(before, snapshot.tail)
    if by_pressure:
        after = mask_by_pressure(after)
    worth = max(1, before.writer.limits.budget * setup.policy.mask_step_share)
    if before.tokens - after.tokens < worth:
        return None
    return after.record(before, Trigger.SIZE, Tier.MASK)


def mask_by_pressure(branch: Branch) -> Branch:
    """Each kind is masked only if the pressure is still that high without the kinds before it."""
    for kind, pressure in _thresholds(branch.writer.setup.policy).items():
        if branch.load >= pressure * branch.writer.limits.budget:
            branch = mask_kind(branch, kind)
    return branch


def mask_kind(branch: Branch, kind: Kind) -> Branch:
    masks = list(_masks(branch, kind))
    return branch.masked(masks) if masks else branch


def let_documents_go(branch: Branch, talk: Sequence[Message]) -> Branch:
    """With a preview for each document that the latest turns of this talk have left behind."""
    policy = branch.writer.setup.policy
    for document in branch.documents():
        since = [message for message in talk if message.depth > document.depth]
        asked = [message for message in since if message.role == "user" and message.parts]
        if len(asked) >= policy.document_turns:
            first = asked[-policy.document_turns].depth
            if not _discussed(document, [m for m in since if m.depth >= first], policy):
                branch = branch.previewing(document)
    return branch


def _thresholds(policy: Policy) -> dict[Kind, float]:
    return {
        Kind.SEARCH: policy.mask_searches_at,
        Kind.LOG: policy.mask_logs_at,
        Kind.FILE: policy.mask_files_at,
        Kind.CODE: policy.mask_code_at,
    }


def _masks(branch: Branch, kind: Kind) -> Iterator[Mask]:
    writer, policy = branch.writer, branch.writer.setup.policy
    spared = branch.starts[-policy.mask_after_turns :]
    pinned = {pin.id for pin in branch.snapshot.pins}
    forms = forms_of(branch.compaction.masks)
    for message in branch.snapshot.tail:
        if not spared or message.depth >= spared[0]:
            return
        if message.tokens < policy.mask_least_tokens or message.id in pinned:
            continue
        masked = forms.get(message.id, {})
        whole = [at for at in writer.document_parts(message) if at not in masked]
        for number, tokens in enumerate(part_tokens(message)):
            if tokens < policy.mask_least_tokens or number in whole:
                continue
            if kind_of(message, number) == kind:
                tried = writer.message(message, {message.id: {**masked, number: "mask"}})
                if total(tried) < total(writer.message(message, forms)):
                    yield Mask(message.id, number)


def _discussed(document: Message, talk: Sequence[Message], policy: Policy) -> bool:
    known = {term for part in document.parts for term in words.terms(part_text(part))}
    names = [part.name.casefold() for part in document.parts if isinstance(part, File)]
    for message in talk:
        said = set(words.terms(message.text))
        if said and len(said & known) >= policy.document_overlap * len(said):
            return True
        pointed = said & _POINTERS or any(name in message.text.casefold() for name in names)
        if message.role == "user" and pointed:
            return True
    return False
