"""Our own export. Every version that was ever written must stay readable here."""

from typing import Any

from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.memory import stored
from chatapp.transcript.parts import storable
from chatapp.transfer import document


def read(record: Any) -> document.Chat | document.Account:
    if record.get("version") != document.VERSION:
        raise Refused(_("It was exported by a newer Tidy Chat. Upgrade this one to import it."))
    if "account" in record:
        return stored.load(document.Account, storable(record["account"]))
    return stored.load(document.Chat, storable(record.get("chat")))
