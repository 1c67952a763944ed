"""The products that chats come from, told apart by what a record holds."""

from typing import Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from chatapp.accounts.refusal import Refused
from chatapp.transfer import document
from chatapp.transfer.sources import chatfile, chatgpt, claude, foreign, open_webui, tidychat


class Unknown(Refused):
    """The record is no kind of chat."""


def read(record: object) -> document.Chat | document.Account:
    """Raises `Refused`."""
    try:
        match record:
            case {"format": document.FORMAT}:
                return tidychat.read(record)
            case {"mapping": _mapping}:
                return chatgpt.read(record)
            case {"chat_messages": _messages}:
                return claude.read(record)
            case {"chat": dict()} | {"history": dict()} | {"models": list(), "messages": list()}:
                return open_webui.read(record)
            case {"messages": _messages}:
                return chatfile.read(record)
            case {"data_files": list()}:
                raise Refused(
                    _(
                        "This is Claude’s list of download links, and holds no chats. Open it in "
                        "a text editor, download the conversations ZIP from its link, and import "
                        "that."
                    )
                )
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(str(key)[:40] for key in first["loc"])
        cause = f"{where}: {first['msg']}" if where else first["msg"]
        raise Refused(_("It is damaged (%(cause)s).") % {"cause": cause}) from None
    raise Unknown(_("It is not a chat from ChatGPT, Claude, Open WebUI or Tidy Chat."))


def omission(read: object) -> str:
    """What was left out of a chat that the person would not expect."""
    if not isinstance(read, foreign.Chat) or not read.strangers:
        return ""
    authors = ", ".join(author[:40] for author in read.strangers[:5])
    return _("Messages by an unknown kind of author were left out: %(authors)s.") % {
        "authors": authors
    }


def title(record: Any) -> str:
    """What to call a record that may be damaged."""
    match record:
        case {"title": str(name)} | {"name": str(name)} | {"chat": {"title": str(name)}}:
            return " ".join(name[:80].split())
    return ""
