"""What an open page is sent to bring it up to date."""

from dataclasses import dataclass
from uuid import UUID

from django.template.loader import render_to_string
from django.utils import translation

from chatapp.chat import timeline
from chatapp.memory import tidying
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat


@dataclass(frozen=True)
class Progress:
    id: int
    text: str
    activity: str


@dataclass(frozen=True)
class Update:
    revision: int
    html: str
    #: The replies on the branch that are being written, as last saved.
    writing: list[Progress]
    #: The ids of the messages that `html` holds.
    redrawn: set[int]


def state(at: Standpoint) -> dict[str, object]:
    """The context of the parts of the page that follow every revision."""
    return {"chat": at.chat, "at": at, "tidying": tidying.in_progress(at.chat)}


def since(chat_id: UUID, revision: int, first: int, language: str) -> Update | None:
    """For a page at `revision` that shows from depth `first`. None if the chat is gone."""
    if not (chat := Chat.find(chat_id)):
        return None
    at = Standpoint(chat, chat.leaf)
    writing = [Progress(m.pk, m.value.text, m.activity) for m in at.open_replies]
    if chat.revision <= revision:
        return Update(revision, "", writing, set())
    changed = timeline.changed_since(at, revision, first)
    page = timeline.newest(at) if changed is None else None
    items = page.items if page else changed or ()
    with translation.override(language):
        html = render_to_string("chat/update.html", state(at) | {"page": page, "items": items})
    redrawn = {item.message.pk for item in items if isinstance(item, timeline.Entry)}
    return Update(chat.revision, html, writing, redrawn)
