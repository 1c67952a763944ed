"""Files that people attach: what is accepted, what the model is given of each, and storing them."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePath
from uuid import UUID

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.transcript.models import Attachment, Chat
from chatapp.transcript.parts import storable
from compaction.messages import File
from compaction.tokens import count

MAX_BYTES = 20 * 1024 * 1024
MAX_PER_MESSAGE = 20
MAX_PAGES = 1000
MAX_PIXELS = 80_000_000

_IMAGES = {".png", ".jpg", ".jpeg", ".gif", ".webp"}
_LONGEST_SIDE = 2000
_PIXELS_A_TOKEN = 28
_TOKENS_A_PAGE_IMAGE = 1000
#: A longer PDF is sent as its text alone.
_PAGES_SENT_WHOLE = 100
_UNSENT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class _Read:
    data: bytes
    media_type: str
    text: str = ""
    media_tokens: int = 0


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(
            _("%(name)s is larger than the limit of %(limit)s.")
            % {"name": name, "limit": filesizeformat(MAX_BYTES)}
        )


def store(owner: User, name: str, data: bytes) -> Attachment:
    """Raises `Refused`, naming the cause, for what cannot be read."""
    check_size(name, len(data))
    suffix = PurePath(name).suffix.lower()
    reader = _image if suffix in _IMAGES else _pdf if suffix == ".pdf" else _text
    try:
        read = reader(data)
    except Refused as cause:
        raise Refused(f"{name}: {cause}") from None
    owner.attachments.filter(chat=None, created_at__lt=timezone.now() - _UNSENT_FOR).delete()
    return Attachment.objects.create(
        owner=owner,
        name=storable(name)[-255:],
        file=ContentFile(read.data, name="upload"),
        size=len(read.data),
        media_type=read.media_type,
        text=storable(read.text),
        media_tokens=read.media_tokens,
    )


def unsent(owner: User, ids: Sequence[UUID]) -> list[Attachment]:
    if not ids:
        return []
    return list(owner.attachments.filter(pk__in=ids, chat=None).order_by("created_at"))


def load(chat: Chat, part: File) -> bytes:
    with chat.attachments.only("file").get(pk=part.attachment).file.open("rb") as stored:
        return bytes(stored.read())


def _text(data: bytes) -> _Read:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Refused(
            _(
                "This is not UTF-8 text, a PDF, or a PNG, JPEG, GIF or WebP image. "
                "If it is text, save it as UTF-8."
            )
        )
    if not text.strip():
        raise Refused(_("The file is empty."))
    return _Read(data, "text/plain", text)


def _image(data: bytes) -> _Read:
    """Turned upright and scaled to what a model takes, which also drops where it was taken."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            kind = "PNG" if opened.format in ("PNG", "GIF") else "JPEG"
            opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            if opened.has_transparency_data:
                kind = "PNG"
            image = ImageOps.exif_transpose(opened).convert("RGBA" if kind == "PNG" else "RGB")
    except Image.DecompressionBombError:
        raise Refused(
            _("The image has more than %(limit)d million pixels.") % {"limit": MAX_PIXELS // 10**6}
        ) from None
    except OSError, SyntaxError, ValueError:
        raise Refused(_("The image is damaged, or is not what its name says.")) from None
    image.info.clear()
    saved = io.BytesIO()
    image.save(saved, kind, quality=90)
    if saved.tell() > MAX_BYTES // 4:
        kind, saved = "JPEG", io.BytesIO()
        image.convert("RGB").save(saved, kind, quality=90)
    tokens = math.prod(math.ceil(side / _PIXELS_A_TOKEN) for side in image.size)
    return _Read(saved.getvalue(), f"image/{kind.lower()}", media_tokens=tokens)


def _pdf(data: bytes) -> _Read:
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise Refused(_("The PDF has more than %(limit)d pages.") % {"limit": MAX_PAGES})
        pages = [page.extract_text() for page in reader.pages]
    except pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError:
        raise Refused(_("The PDF is encrypted. Save a copy without a password.")) from None
    except pypdf.errors.PyPdfError, KeyError, TypeError, ValueError:
        raise Refused(_("The PDF is damaged, or is not what its name says.")) from None
    text = "\n\n".join(pages).strip()
    if len(pages) <= _PAGES_SENT_WHOLE and not reader.is_encrypted:
        return _Read(data, "application/pdf", text, count(text) + len(pages) * _TOKENS_A_PAGE_IMAGE)
    if not text:
        raise Refused(
            _("The PDF has no text, and too many pages to send as pictures: over %(limit)d.")
            % {"limit": _PAGES_SENT_WHOLE}
        )
    return _Read(data, "application/pdf", text)
