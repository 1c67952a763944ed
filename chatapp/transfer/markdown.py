"""A chat as Markdown, for reading: the branch on show, its markers, and its facts."""

import re
from collections.abc import Iterator
from itertools import chain

from django.utils import timezone
from django.utils.translation import gettext as _

from chatapp.memory import compactions
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat, Message
from chatapp.transfer.exporting import PAGE
from compaction.messages import File

_SPECIAL = re.compile(r"[\\`*_\[\]<>#&]")


def chat(chat: Chat) -> Iterator[str]:
    at = Standpoint(chat, chat.leaf)
    branch = at.branch
    pages = (branch.between(first, first + PAGE - 1) for first in range(0, branch.depth + 1, PAGE))
    markers = branch.keep(compactions.standing(branch).defer("content"))
    tidied = {min(marker.shown_after, branch.depth) for marker in markers}
    speakers = {"user": _("You"), "assistant": _("Assistant")}
    yield f"# {_plain(chat.name)}\n"
    for message in chain.from_iterable(pages):
        when = timezone.localtime(message.created_at)
        yield f"\n## {speakers[message.role]} · {when:%Y-%m-%d %H:%M %Z}\n\n{_body(message)}\n"
        if message.depth in tidied:
            yield "\n*{}*\n".format(_("I tidied our conversation"))
    if at.facts:
        yield "\n## {}\n\n".format(_("Facts"))
    for fact in at.facts.values():
        yield f"- {': '.join(_plain(text) for text in (fact.subject, fact.value) if text)}\n"


def _body(message: Message) -> str:
    if message.status == Message.Status.DELETED:
        return "*{}*".format(_("This message was deleted."))
    files = [
        "*{}*".format(_("Attached: %(name)s") % {"name": _plain(part.name)})
        for part in message.value.parts
        if isinstance(part, File)
    ]
    return "\n\n".join(filter(None, [*files, _closed(message.value.text)]))


def _closed(text: str) -> str:
    """A reply that was stopped inside a code block must not swallow the rest of the file."""
    opened = ""
    for fence, rest in re.findall(r"(?m)^ {0,3}(`{3,}|~{3,})(.*)", text):
        if not opened:
            opened = "" if "`" in rest else fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
