"""Commands typed in the message box. The app runs them; no model sees them."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

#: Each name, what may follow it, and what it does.
COMMANDS = [
    ("tidy", _("[focus]"), _("Tidy our conversation now")),
    ("compact", _("[focus]"), _("The same as /tidy")),
    ("remember", _("TEXT"), _("Add a fact to this chat's memory")),
    ("restart", "", _("Start a new chat that keeps the facts")),
]

_NAMES = "|".join(name for name, _argument, _meaning in COMMANDS)
_COMMAND = re.compile(rf"\s*/({_NAMES})(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Command:
    name: str
    argument: str


def parse(text: str) -> Command | None:
    found = _COMMAND.fullmatch(text)
    return Command(found[1].lower(), (found[2] or "").strip()) if found else None
