"""Storing replies as they are written, and when they end."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.utils import timezone

from chatapp.chat import titles
from chatapp.chat.draft import Draft
from chatapp.llm.errors import Problem
from chatapp.memory import contexts, erasure
from chatapp.transcript import parts, tree
from chatapp.transcript.models import Chat, Message
from compaction.messages import Part

LEASE = timedelta(seconds=15)


def lease() -> datetime:
    return timezone.now() + LEASE


@transaction.atomic
def save(drafts: Sequence[Draft]) -> set[int]:
    """Returns the ids of those that should stop."""
    ids = {draft.reply.pk for draft in drafts}
    states = {draft: (draft.parts, draft.activity) for draft in drafts}
    _store({draft.reply.pk: state for draft, state in states.items() if state != draft.saved})
    for draft, state in states.items():
        draft.saved = state
    wanted = Message.objects.filter(pk__in=ids, status=Message.Status.WRITING, stopping=False)
    wanted.update(lease_until=lease())
    return ids - set(wanted.values_list("pk", flat=True))


def _store(states: Mapping[int, tuple[Sequence[Part], str]]) -> None:
    """The ORM would write the statement again for each reply, twice a second."""
    content = Message._meta.get_field("content")
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Message._meta.db_table} SET content = %s, activity = %s"
            f" WHERE id = %s AND status = '{Message.Status.WRITING}'",
            [
                (content.get_db_prep_save(parts.dump(written), connection), activity, reply_id)
                for reply_id, (written, activity) in states.items()
            ],
        )


def finish(draft: Draft) -> Message | None:
    """Returns the reply whose turn it is now."""
    reply = draft.reply
    reply.write(draft.parts)
    reply.status, reply.problem = draft.status, draft.problem
    reply.model = draft.context.setup.model.name if draft.context else ""
    with suppress(Chat.DoesNotExist), tree.editing(reply.chat_id) as chat:
        if reply not in chat.open_replies:
            return None
        if draft.context:
            contexts.record(chat, draft.context, draft.spent, draft.first_token_ms)
        titles.write_later(chat, reply)
        return _hand_over(chat, reply, "content", "tokens", "model")
    return None


def end_abandoned(alive: Collection[int]) -> list[Message]:
    """Returns the replies whose turn it is now."""
    lapsed = Message.objects.filter(status=Message.Status.WRITING, lease_until__lt=timezone.now())
    following = []
    for reply_id, chat_id in lapsed.exclude(pk__in=alive).values_list("pk", "chat_id"):
        with suppress(Chat.DoesNotExist), tree.editing(chat_id) as chat:
            if reply := lapsed.filter(pk=reply_id).first():
                reply.write(reply.value.parts)
                reply.status, reply.problem = Message.Status.FAILED, Problem.INTERRUPTED
                following.append(_hand_over(chat, reply, "tokens"))
    return [reply for reply in following if reply]


def _hand_over(chat: Chat, ended: Message, *fields: str) -> Message | None:
    ended.lease_until, ended.activity = None, ""
    began_at = ended.revision
    tree.save(chat, ended, "status", "problem", "lease_until", "activity", *fields)
    erasure.on_reply_ended(chat, ended, began_at=began_at)
    for waiting in chat.open_replies:
        if not waiting.stopping:
            waiting.status, waiting.lease_until = Message.Status.WRITING, lease()
            tree.save(chat, waiting, "status", "lease_until")
            return waiting
        waiting.status, waiting.lease_until = Message.Status.STOPPED, None
        tree.save(chat, waiting, "status", "lease_until")
    return None
