"""Erasing what was derived from a message that its owner deletes."""

from collections.abc import Sequence
from dataclasses import replace

from chatapp.memory import compactions, facts, stored, tidying
from chatapp.memory.changing import locked
from chatapp.memory.models import Compaction, Fact
from chatapp.transcript import tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from compaction import memory, redaction, tools
from compaction.messages import ToolResult, part_text


def on_erasing(*, chat: Chat, message: Message, **_: object) -> None:
    with locked(chat, overtakes=True) as state:
        state.index_version += 1
        message.passages.all().delete()
        _erase_copies(chat, {message.pk})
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


def on_reply_ended(chat: Chat, reply: Message, *, began_at: int) -> None:
    """It may have read a message that was deleted after the revision at which it began."""
    if any(isinstance(part, ToolResult) for part in reply.value.parts):
        since = chat.messages.filter(revision__gte=began_at, status=Message.Status.DELETED)
        if deleted := set(since.values_list("pk", flat=True)):
            _erase_copies(chat, deleted)


def _erase_copies(chat: Chat, deleted: set[int]) -> None:
    """Later replies hold, out of sight, what the model read of them with its tools."""
    with_tools = chat.messages.filter(pk__gt=min(deleted), content__icontains='"tool_result"')
    replies = with_tools.order_by("pk").in_bulk()
    for purged in tools.purged([reply.value for reply in replies.values()], deleted):
        reply = replies[purged.id]
        changed = [at for at, part in enumerate(purged.parts) if part != reply.value.parts[at]]
        reply.passages.filter(part__in=changed).delete()
        reply.write(purged.parts)
        tree.save(chat, reply, "content", "tokens")


def _erase_facts(chat: Chat, message: Message) -> None:
    versions = list(message.facts.all())
    message.facts.all().delete()
    _keep_forgetting(chat, message, versions)
    # The event that ended a fact repeats its words. It is stored anew, as events are cached.
    words = {(fact.key, fact.value) for fact in versions}
    for ending in chat.facts.filter(retired=True):
        if (ending.key, ending.value) in words:
            ending.delete()
            ending.subject = ending.value = ending.quote = ""
            ending.save()
    chat.forgotten.exclude(key__in=chat.facts.values("key")).exclude(
        key__in=chat.owner.facts.filter(chat=None).values("key")
    ).delete()


def _keep_forgetting(chat: Chat, message: Message, versions: Sequence[Fact]) -> None:
    """Of a forgotten fact, keep the words that other messages repeat, so that they stay unsent."""
    keys = set(chat.forgotten.values_list("key", flat=True))
    if not (forgotten := [fact.version for fact in versions if fact.key in keys]):
        return
    repeated = {
        replace(fact, subject="", value=echo, quote="")
        for other in chat.messages.exclude(pk=message.pk).iterator()
        for part in other.value.parts
        for fact in forgotten
        for echo in redaction.echoes(part_text(part), [fact])
    }
    Fact.objects.bulk_create(facts.row(fact, chat) for fact in repeated)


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
