"""The attachments of imported messages."""

import base64
import mimetypes
from collections.abc import Callable, Mapping
from contextlib import suppress

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.transcript import attachments
from chatapp.transcript.models import Attachment, Chat
from chatapp.transcript.parts import storable
from compaction.messages import File, Part, Text

#: What `attachments.store` makes. Such a file comes back as it left, without being read again.
_ALREADY_READ = ("text/plain", "image/png", "image/jpeg", "application/pdf")
_MOST_MEDIA_TOKENS = 10_000_000


class Files:
    """Of one chat. An id in an export names bytes in that export, and never a stored file."""

    def __init__(
        self, owner: User, inline: Mapping[str, str], beside: Callable[[str], bytes | None]
    ) -> None:
        self._owner, self._inline, self._beside = owner, inline, beside
        self._made: dict[File, Part] = {}
        self._unattached: list[Attachment] = []

    def part(self, part: Part) -> Part:
        """A file's bytes if the export has them, or else its text, or else a note of its name."""
        if not isinstance(part, File):
            return part
        if part not in self._made:
            if attachment := self._from_bytes(part) or self._from_text(part):
                self._unattached.append(attachment)
            note = Text(_("[%(name)s, not imported]") % {"name": part.name})
            self._made[part] = attachment.part if attachment else note
        return self._made[part]

    def attach(self, chat: Chat) -> None:
        """Call it in the transaction that stores their messages."""
        if self._unattached:
            Attachment.objects.filter(pk__in=[a.pk for a in self._unattached]).update(chat=chat)
        self._unattached = []

    def _from_bytes(self, part: File) -> Attachment | None:
        with suppress(Refused, ValueError):
            inline = self._inline.get(part.attachment)
            data = base64.b64decode(inline) if inline else self._beside(part.attachment)
            if data and part.media_type in _ALREADY_READ:
                attachments.check_size(part.name, len(data))
                return self._create(part, data)
            if data:
                return attachments.store(self._owner, part.name, data)
        return None

    def _from_text(self, part: File) -> Attachment | None:
        if not (text := storable(part.text)).strip():
            return None
        name = storable(part.name)
        kind = mimetypes.types_map.get(f".{name.rpartition('.')[2].lower()}", "")
        name += "" if kind.startswith("text/") else ".txt"
        return self._create(File("", name, "text/plain", text), text.encode())

    def _create(self, part: File, data: bytes) -> Attachment:
        return Attachment.objects.create(
            owner=self._owner,
            name=part.name[-255:],
            file=ContentFile(data, name="upload"),
            size=len(data),
            media_type=part.media_type,
            text=part.text,
            media_tokens=min(max(part.media_tokens, 0), _MOST_MEDIA_TOKENS),
        )
