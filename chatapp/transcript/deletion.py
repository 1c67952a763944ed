"""Deleting, which only a chat's owner can do."""

from django.db import transaction
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.transcript import signals, tree
from chatapp.transcript.models import Attachment, Chat, Message
from compaction.messages import File


def delete_message(message: Message) -> None:
    """Erase its words and all that came of them. A tombstone keeps its place in the tree."""
    with tree.editing(message.chat_id) as chat:
        message = chat.messages.get(pk=message.pk)
        if message.unfinished:
            raise Refused(_("Stop this reply before you delete it."))
        signals.erasing.send(Message, chat=chat, message=message)
        files = {part.attachment for part in message.value.parts if isinstance(part, File)}
        message.write([])
        message.status, message.pinned, message.problem = Message.Status.DELETED, False, ""
        tree.save(chat, message, "content", "tokens", "status", "pinned", "problem")
        # An edit of the message keeps its files, and sits at the same depth.
        for version in chat.messages.filter(depth=message.depth):
            files -= {part.attachment for part in version.value.parts if isinstance(part, File)}
        chat.attachments.filter(pk__in=files).delete()
        if message.depth == 0 and not chat.named_by_owner:
            chat.title = ""


def on_chat_deleted(*, instance: Chat, **_: object) -> None:
    """One statement, where a cascade would load every message first."""
    Message.objects.filter(chat_id=instance.pk).delete()


def on_attachment_deleted(*, instance: Attachment, **_: object) -> None:
    storage, name = instance.file.storage, instance.file.name
    transaction.on_commit(lambda: storage.delete(name or ""))
