"""The file that a person chose: JSON, or a ZIP of it with attachments beside it."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.transcript import attachments
from chatapp.transfer import limits

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)
#: macOS adds a "._" file beside each real one.
_JSON = re.compile(r"(?!\._).*\.jsonl?", re.IGNORECASE)
#: An attachment's entry starts with its id: ours, or ChatGPT's.
_ATTACHMENT = re.compile(
    r"(?P<ours>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=_))|file[-_][^\W_]+"
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError)


class Plain:
    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._stream = file
        #: Bytes of JSON.
        self.size = size
        self._finished = 0

    @property
    def fraction(self) -> float:
        """How much of the JSON has been read."""
        return (self._finished + self._stream.tell()) / self.size

    def members(self) -> list[tuple[str, bool]]:
        """The names of what may hold chats, each with whether it must."""
        return [("", True)]

    @contextmanager
    def open(self, name: str) -> Iterator[io.BufferedReader]:
        yield self._stream

    def attachment(self, attachment_id: str) -> bytes | None:
        return None

    def why_empty(self) -> str:
        return _("There are no chats in this file.")


class Zipped(Plain):
    def __init__(self, file: io.BufferedReader) -> None:
        self._zip = _unzipping(zipfile.ZipFile, file)
        self._attachments: dict[str, zipfile.ZipInfo] = {}
        named, others = {}, {}
        for entry in self._zip.infolist():
            name = PurePosixPath(entry.filename.replace("\\", "/")).name
            if (found := _ATTACHMENT.match(name)) and not entry.is_dir():
                self._attachments[found[0]] = entry
            if _CONVERSATIONS.fullmatch(name):
                named[entry.filename] = entry.file_size
            elif _JSON.fullmatch(name) and not (found and found["ours"]):
                others[entry.filename] = entry.file_size
        self._sizes, self._certain = named or others, bool(named)
        super().__init__(file, sum(self._sizes.values()))

    def members(self) -> list[tuple[str, bool]]:
        return [(name, self._certain) for name in self._sizes]

    @contextmanager
    def open(self, name: str) -> Iterator[io.BufferedReader]:
        with _unzipping(self._zip.open, name) as entry:
            self._stream = io.BufferedReader(_Checked(entry))
            yield self._stream
        self._finished += self._sizes[name]

    def attachment(self, attachment_id: str) -> bytes | None:
        entry = self._attachments.get(attachment_id)
        if not entry or entry.file_size > attachments.MAX_BYTES:
            return None
        with _unzipping(self._zip.open, entry) as packed:
            return bytes(_unzipping(packed.read, entry.file_size))

    def why_empty(self) -> str:
        if any(name.lower().endswith(".zip") for name in self._zip.namelist()):
            return _("This ZIP holds other ZIPs. Unpack it, and choose the one with conversations.")
        return _("There are no chats in this ZIP. Choose the one that holds conversations.json.")


class _Checked(io.RawIOBase):
    """An entry whose damage is refused in words, wherever in it that shows."""

    def __init__(self, entry: zipfile.ZipExtFile) -> None:
        self._entry, self._read = entry, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = _unzipping(self._entry.readinto, buffer)
        self._read += size
        return size

    def tell(self) -> int:
        return self._read


@contextmanager
def opened(path: Path) -> Iterator[Plain]:
    """Raises `Refused`. The content says what kind of file it is, never its name."""
    with path.open("rb") as file:
        check_size(size := path.stat().st_size)
        archive = Zipped(file) if file.peek(2).startswith(b"PK") else Plain(file, size)
        if archive.size > limits.UNPACKED:
            raise Refused(
                _("This holds more than the limit of %(limit)s of JSON.")
                % {"limit": filesizeformat(limits.UNPACKED)}
            )
        yield archive


def check_size(size: int) -> None:
    if size > limits.FILE:
        raise Refused(too_large())


def too_large() -> str:
    return _("The file is larger than the limit of %(limit)s.") % {
        "limit": filesizeformat(limits.FILE)
    }


def _unzipping(action: Callable[..., Any], *arguments: object) -> Any:
    try:
        return action(*arguments)
    except NotImplementedError:
        raise Refused(
            _("The ZIP is packed in an unusual way. Unpack it, and choose the JSON file inside.")
        ) from None
    except RuntimeError:
        raise Refused(
            _("The ZIP needs a password. Unpack it, and choose the JSON file inside.")
        ) from None
    except _DAMAGE:
        raise Refused(_("The ZIP is damaged or incomplete. Download the export again.")) from None
