"""Erasing what was derived from a message that its owner deletes."""

from dataclasses import replace

from chatapp.memory import compactions, stored, tidying
from chatapp.memory.changing import locked
from chatapp.memory.models import Compaction
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from compaction import memory


def on_erasing(*, chat: Chat, message: Message, **_: object) -> None:
    with locked(chat, overtakes=True) as state:
        state.index_version += 1
        message.passages.all().delete()
        _erase_facts(chat, message)
        chat.attempts.filter(created_at__gte=message.created_at).update(calls=[], refusals=[])
        reopened = [
            compaction.pk
            for compaction in chat.compactions.filter(depth__gte=message.depth)
            if Branch(chat, compaction).holds(message.segment, message.depth)
            and _erase_lines(compaction, message)
        ]
        compactions.redraw(chat)
        current = compactions.current(Branch.on_show(chat))
        if current and current.pk in reopened:
            tidying.rebuild_later(chat)


def _erase_facts(chat: Chat, message: Message) -> None:
    message.facts.all().delete()
    chat.forgotten.exclude(key__in=chat.facts.values("key")).exclude(
        key__in=chat.owner.facts.filter(chat=None).values("key")
    ).delete()


def _erase_lines(compaction: Compaction, message: Message) -> bool:
    """Returns whether the summary must be written again.

    A rule's line quotes its sources and nothing else. A model's may hold anything that the model
    read, whatever it cites, so all of those go and the next tidy reads from the start.
    """
    value = compaction.value
    by_model = message.depth <= value.read_through and any(
        line.author == "model" and line.sources for line in value.summary
    )

    def stays(line: memory.Line) -> bool:
        inherited = not line.sources
        return message.pk not in line.sources and (
            not by_model or inherited or line.author == "person"
        )

    erased = replace(
        value,
        summary=tuple(filter(stays, value.summary)),
        summarised_through=-1 if by_model else value.summarised_through,
        restored=tuple(span for span in value.restored if span.message_id != message.pk),
        masks=tuple(mask for mask in value.masks if mask.message_id != message.pk),
    )
    if erased != value:
        compaction.content = stored.dump(erased)
        compaction.save(update_fields=["content"])
    return by_model
