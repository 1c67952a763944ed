"""Storing replies as they are written, and when they end."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from chatapp.chat import titles
from chatapp.chat.draft import Draft
from chatapp.llm.errors import Problem
from chatapp.memory import contexts
from chatapp.transcript import parts, tree
from chatapp.transcript.models import Chat, Message

LEASE = timedelta(seconds=15)


def lease() -> datetime:
    return timezone.now() + LEASE


@transaction.atomic
def save(drafts: Sequence[Draft]) -> set[int]:
    """Returns the ids of those that should stop."""
    ids = {draft.reply.pk for draft in drafts}
    writing = Message.objects.filter(status=Message.Status.WRITING)
    for draft in drafts:
        if (state := (draft.parts, draft.activity)) != draft.saved:
            writing.filter(pk=draft.reply.pk).update(
                content=parts.dump(state[0]), activity=state[1]
            )
            draft.saved = state
    wanted = writing.filter(pk__in=ids, stopping=False)
    wanted.update(lease_until=lease())
    return ids - set(wanted.values_list("pk", flat=True))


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
    tree.save(chat, ended, "status", "problem", "lease_until", "activity", *fields)
    for waiting in chat.open_replies:
        if not waiting.stopping:
            waiting.status, waiting.lease_until = Message.Status.WRITING, lease()
            tree.save(chat, waiting, "status", "lease_until")
            return waiting
        waiting.status, waiting.lease_until = Message.Status.STOPPED, None
        tree.save(chat, waiting, "status", "lease_until")
    return None
