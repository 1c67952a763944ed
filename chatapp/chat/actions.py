"""The buttons under a finished message."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from chatapp.transcript.models import Message


@dataclass(frozen=True)
class Action:
    icon: str
    label: str
    attribute: str
    #: Below the message's own address.
    path: str
    pressed: bool | None = None


def for_message(message: Message, *, has_manifest: bool) -> Iterator[Action]:
    if message.status == Message.Status.DELETED:
        return
    if message.content:
        yield Action("copy", _("Copy text"), "data-copy-from", "")
    if message.role == Message.Role.USER:
        yield Action("edit", _("Edit"), "hx-get", "edit/")
    else:
        yield Action("again", _("Regenerate"), "hx-post", "regenerate/")
        for icon, label, rating in (("good", _("Good reply"), 1), ("bad", _("Bad reply"), -1)):
            given = message.rating == rating
            yield Action(icon, label, "hx-post", f"rate/?to={0 if given else rating}", given)
    if has_manifest:
        yield Action("eye", _("What I saw"), "hx-get", "seen/")
    if message.content:
        path = "pin/" if message.pinned else "pin/?on"
        yield Action("pin", _("Pin word for word"), "hx-post", path, message.pinned)
    yield Action("trash", _("Delete"), "hx-get", "delete/")
