"""What a person can do to the context: undo a tidy, edit its summary, pin a message."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from uuid import uuid4

from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.memory import stored
from chatapp.memory.changing import changing
from chatapp.memory.models import Compaction
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript import tree
from chatapp.transcript.models import Message
from compaction import budget, context
from compaction.memory import Line, Section
from compaction.tokens import count


def undo(compaction: Compaction) -> None:
    with changing(compaction.chat_id, overtakes=True) as memory:
        chat = memory.chat
        if Standpoint(chat, chat.leaf).compaction != compaction:
            raise Refused(_("Only the latest tidy can be undone."))
        _set_state(compaction, Compaction.State.UNDONE, chat.revision)
        without = Standpoint(chat, chat.leaf)
        if not _fits(without):
            raise Refused(
                _(
                    "This tidy cannot be undone: without it, our conversation is more than I can "
                    "be sent at once. You can edit its summary, or pin the messages that matter."
                )
            )
        memory.undone_at = without.branch.depth


def _fits(at: Standpoint) -> bool:
    gauge, tail = context.measure(at.snapshot, at.setup), at.snapshot.tail
    whole = not tail or tail[0].depth == at.snapshot.compaction.verbatim_from
    return whole and gauge.sizes.total <= gauge.budget


def edit_summary(seen: Compaction, texts: Mapping[str, str], added: str) -> None:
    """Apply what the person changed in the summary that they saw to the one that now holds.

    `texts` has the new text for line ids; an empty one removes its line.
    """
    with changing(seen.chat_id, overtakes=True) as memory:
        at = Standpoint(memory.chat, memory.chat.leaf)
        if not (edited := at.compaction):
            raise Refused(_("This tidy has been undone, so its summary is no longer used."))
        lines = [*_merged(seen.value.summary, edited.value.summary, texts)]
        lines += [_own(Section.COURSE, text) for text in added.splitlines() if text.strip()]
        if tuple(lines) == edited.value.summary:
            return
        own = sum(count(line.text) for line in lines if line.author == "person")
        if own * at.setup.token_ratio > budget.limits(at.setup).summary:
            raise Refused(_("That is more than a summary can hold. Make it shorter."))
        content = stored.dump(replace(edited.value, summary=tuple(lines)))
        _set_state(edited, Compaction.State.REPLACED, memory.chat.revision)
        edited.pk, edited._state.adding = None, True
        edited.state, edited.edited, edited.content = Compaction.State.STANDING, True, content
        edited.save()


def _merged(seen: Sequence[Line], now: Sequence[Line], texts: Mapping[str, str]) -> Iterator[Line]:
    """An edited line gets a new id, so two edits of one line both survive."""
    changed = {line.id: line for line in seen if _differs(line, texts)}
    kept = {line.id for line in now}
    for line in [*now, *(line for line in changed.values() if line.id not in kept)]:
        if line.id not in changed:
            yield line
        elif text := texts[line.id]:
            yield replace(_own(line.section, text), sources=line.sources)


def _differs(line: Line, texts: Mapping[str, str]) -> bool:
    return texts.get(line.id, line.text).split() != line.text.split()


def _own(section: Section, text: str) -> Line:
    return Line(uuid4().hex[:8], section, " ".join(text.split()), author="person")


def _set_state(compaction: Compaction, state: Compaction.State, revision: int) -> None:
    compaction.state, compaction.revision = state, revision
    compaction.save(update_fields=["state", "revision"])


def pin_message(message: Message, *, pinned: bool) -> None:
    with changing(message.chat_id) as memory:
        at = Standpoint(memory.chat, memory.chat.leaf)
        pins = [pin.value for pin in {*at.pins, message}]
        if pinned and not context.pins_fit(pins, at.setup):
            raise Refused(
                _(
                    "There is no room to keep this word for word. Unpin another message, or add "
                    "the part that matters as a fact."
                )
            )
        message.pinned = pinned
        tree.save(memory.chat, message, "pinned")
