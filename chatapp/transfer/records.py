"""Cutting a stream of JSON into its chats without parsing it.

Only one chat is in memory at a time, its size is known before it is built, and one that is
damaged does not take the rest with it. A streaming parser gives none of the last two.
"""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedReader

import numpy as np
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from chatapp.accounts.refusal import Refused
from chatapp.transfer import limits

_BLOCK = 1 << 18
_QUOTE, _COMMA, _OPEN, _CLOSE = 1, 2, 3, 4
_SIGNS = dict(zip(b'",[{]}', (_QUOTE, _COMMA, _OPEN, _OPEN, _CLOSE, _CLOSE), strict=True))
_KINDS = bytes(_SIGNS.get(byte, 0) for byte in range(256))
_STEPS = np.array([0, 0, 0, 1, -1])


class _Scanner:
    """Finds the commas and brackets that are outside strings, a block at a time."""

    def __init__(self) -> None:
        self.depth, self._quoted, self._escaped = 0, 0, False

    def scan(self, block: bytes) -> tuple[NDArray[np.intp], NDArray[np.uint8], NDArray[np.intp]]:
        """The offset and kind of each, and the depth after it."""
        data = (b"\\" if self._escaped else b" ") + block
        data = data.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        self._escaped = data.endswith(b"\\")
        kinds = np.frombuffer(data.translate(_KINDS), np.uint8)[1:]
        offsets = np.flatnonzero(kinds)
        quotes = kinds[offsets] == _QUOTE
        offsets = offsets[~quotes & ((np.cumsum(quotes) + self._quoted) % 2 == 0)]
        steps = _STEPS[kinds[offsets]]
        depths = self.depth + np.cumsum(steps)
        self._quoted = (self._quoted + int(quotes.sum())) % 2
        self.depth += int(steps.sum())
        return offsets, kinds[offsets], depths


@dataclass
class Record:
    """The bytes of what should be one chat."""

    line: int
    size: int = 0
    data: bytearray = field(default_factory=bytearray)

    def add(self, more: bytes) -> None:
        self.size += len(more)
        if self.size <= limits.CHAT:
            self.data += more

    def parse(self) -> object:
        """Raises `Refused`. It lets go of the bytes, so it can be called once."""
        self._check_limits()
        try:
            text, self.data = self.data.decode(), bytearray()
            return json.loads(text, strict=False)
        except UnicodeDecodeError:
            raise Refused(_not_utf8()) from None
        except json.JSONDecodeError as error:
            raise Refused(
                _("It is not valid JSON: see line %(line)d (%(cause)s).")
                % {"line": self.line + error.lineno - 1, "cause": error.msg.removesuffix(" at")}
            ) from None
        except ValueError:
            raise Refused(_("It holds a number with too many digits.")) from None

    def _check_limits(self) -> None:
        if self.size > limits.CHAT:
            raise Refused(
                _("It is larger than the limit of %(limit)s for one chat.")
                % {"limit": filesizeformat(limits.CHAT)}
            )
        scanner, values = _Scanner(), 0
        for start in range(0, self.size, _BLOCK):
            _offsets, kinds, depths = scanner.scan(bytes(self.data[start : start + _BLOCK]))
            values += int(np.count_nonzero(kinds != _CLOSE))
            if depths.max(initial=0) > limits.NESTING:
                raise Refused(
                    _("It is nested more than %(limit)d levels deep.") % {"limit": limits.NESTING}
                )
            if values > limits.CHAT_VALUES:
                raise Refused(
                    _("It holds more than %(limit)d million values.")
                    % {"limit": limits.CHAT_VALUES // 10**6}
                )


def split(stream: BufferedReader) -> Iterator[Record]:
    """The items of a list, or objects one after another. Raises `Refused` for anything else."""
    if stream.peek(3).startswith(codecs.BOM_UTF8):
        stream.read(3)
    line = 1
    while (head := stream.peek(1)) and head[:1].isspace():
        line += stream.read(len(head) - len(head.lstrip())).count(b"\n")
    if not head:
        raise Refused(_("The file is empty."))
    if b"\0" in head[:4]:
        raise Refused(_not_utf8())
    if not head.startswith((b"[", b"{")):
        raise Refused(_("This is not JSON or a ZIP. Choose the file that the export gave you."))
    return _items(stream, line) if head.startswith(b"[") else _objects(stream, line)


def _items(stream: BufferedReader, line: int) -> Iterator[Record]:
    scanner, record = _Scanner(), Record(line)
    while block := stream.read(_BLOCK):
        offsets, kinds, depths = scanner.scan(block)
        cuts = offsets[np.where(kinds == _CLOSE, depths == 0, depths == 1)].tolist()
        for start, end in zip([-1, *cuts], [*cuts, len(block)], strict=True):
            piece = block[start + 1 : end]
            line += piece.count(b"\n")
            if not record.size:
                piece = piece.lstrip()
                record.line = line - piece.count(b"\n")
            record.add(piece)
            if end < len(block) and record.size:
                yield record
                record = Record(line)
    if record.size:
        yield record
    if scanner.depth > 0:
        raise Refused(_("The file ends too early, or is damaged. Download the export again."))


def _objects(stream: BufferedReader, line: int) -> Iterator[Record]:
    """Inside an object, a brace can only follow a comma, colon or bracket."""
    record, last, at_start = Record(line), b",", True
    while piece := stream.readline(_BLOCK):
        if bare := piece.strip():
            if at_start and bare.startswith((b"{", codecs.BOM_UTF8)) and last not in b",:[":
                yield record
                record, piece = Record(line), piece.removeprefix(codecs.BOM_UTF8)
            last = bare[-1:]
        record.add(piece)
        at_start = piece.endswith(b"\n")
        line += at_start
    yield record


def _not_utf8() -> str:
    return _("This is not UTF-8 text. Save the file as UTF-8.")
