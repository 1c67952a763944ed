"""Asking for replies and stopping them. A chat writes one reply at a time; the rest wait."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from chatapp import priority
from chatapp.accounts.refusal import Refused
from chatapp.chat import saving, titles, writing
from chatapp.memory import contexts
from chatapp.prepared import prepared
from chatapp.transcript import tree
from chatapp.transcript.models import Attachment, Chat, Message
from compaction.messages import File, Part, Text


def send(
    chat: Chat,
    text: str,
    client_id: UUID,
    *,
    files: Sequence[Attachment] = (),
    model: str | None = None,
) -> None:
    """Sending the same `client_id` again changes nothing."""
    contexts.anticipate(chat, text)
    message = _from_person([*(file.part for file in files), *_text(text)], client_id)
    leaf = chat.leaf
    with _asking(chat.pk) as chat:
        if was_sent(chat, client_id):
            return
        _add_question(chat, message, parent=leaf if leaf and leaf.pk == chat.leaf_id else chat.leaf)
        if files:
            Attachment.objects.filter(pk__in=[file.pk for file in files]).update(chat=chat)
        chat.model = chat.model if model is None else model
        chat.title = chat.title or titles.provisional(text or files[0].name)
        chat.archived = False


def was_sent(chat: Chat, client_id: UUID) -> bool:
    return bool(_sent(chat.pk, client_id))


@prepared
def _sent(chat_id: UUID, client_id: UUID) -> QuerySet[Message, tuple[int]]:
    return Message.objects.filter(chat=chat_id, client_id=client_id).values_list("pk")


def edit(original: Message, text: str, client_id: UUID) -> None:
    files = [part for part in original.value.parts if isinstance(part, File)]
    message = _from_person([*files, *_text(text)], client_id)
    with _asking(original.chat_id) as chat:
        if not was_sent(chat, client_id):
            _add_question(chat, message, parent=chat.parent_of(original))


def regenerate(reply: Message) -> None:
    with _asking(reply.chat_id) as chat:
        question = chat.parent_of(reply)
        if not question or question.role != Message.Role.USER or not question.content:
            raise Refused(_("There is no message above this reply to answer again."))
        if all(other.depth != reply.depth for other in chat.open_replies):
            _ask(chat, question)


def carry_on(reply: Message) -> None:
    """Continue a reply that was cut. Models refuse to be handed the start of their own turn."""
    once = uuid5(reply.chat_id, f"continue {reply.pk}")
    send(reply.chat, _("Please continue exactly where you left off."), once)


def stop(chat: Chat) -> None:
    """Whichever process is writing the reply sees this when it next saves."""
    with tree.editing(chat.pk) as chat:
        if reply := next((reply for reply in chat.open_replies if not reply.stopping), None):
            reply.stopping = True
            reply.save(update_fields=["stopping"])
            transaction.on_commit(lambda: writing.stop_here(reply.pk))


def _asking(chat_id: UUID) -> AbstractContextManager[Chat]:
    priority.turn_begins()
    return tree.editing(chat_id)


def _text(text: str) -> list[Text]:
    return [Text(text)] if text.strip() else []


def _from_person(parts: Sequence[Part], client_id: UUID) -> Message:
    """Made before the chat is locked, as counting a long paste takes a while."""
    message = Message(role=Message.Role.USER, client_id=client_id)
    message.write(parts)
    return message


def _add_question(chat: Chat, message: Message, *, parent: Message | None) -> None:
    if not message.content:
        raise Refused(_("Type a message first."))
    _ask(chat, tree.add(chat, message, parent=parent))


def _ask(chat: Chat, question: Message) -> None:
    busy = bool(chat.open_replies)
    status = Message.Status.WAITING if busy else Message.Status.WRITING
    reply = Message(role=Message.Role.ASSISTANT, status=status, lease_until=saving.lease())
    tree.add(chat, reply, parent=question)
    if not busy:
        transaction.on_commit(lambda: writing.start(reply))
