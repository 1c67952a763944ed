"""The recall index: passages as rows, and in each process the engine's `Index` over them."""

from dataclasses import astuple, dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from chatapp.memory.models import Passage
from chatapp.memory.shelf import Shelf
from chatapp.prepared import prepared
from chatapp.transcript.branch import Branch
from compaction import recall
from compaction.messages import Span

_COLUMNS = ("depth", "role", "tokens", "day", "cues", "terms", "vector")
_SPAN = ("message_id", "part", "start", "end")


@dataclass(frozen=True)
class _Loaded:
    index: recall.Index
    version: int
    segment: int


#: In passages, of about 700 bytes each.
_loaded = Shelf[_Loaded](room=250_000)


def of(branch: Branch, version: int) -> recall.Index:
    """The branch's index. Only rows that this process has not seen are read."""
    known = _loaded.get(branch.chat.pk)
    index = recall.Index()
    if known and known.version == version:
        shared = branch.shared_depth(known.segment, known.index.through)
        index = known.index if shared == known.index.through else known.index.before(shared + 1)
    index = index.extended(_read(branch, after=index.through))
    loaded = _Loaded(index, version, branch.segment_at(index.through))
    _loaded.put(branch.chat.pk, loaded, size=len(index))
    return index


def row(passage: recall.Passage, branch: Branch) -> Passage:
    return Passage(
        chat_id=branch.chat.pk,
        segment=branch.segment_at(passage.depth),
        **dict(zip(_SPAN, astuple(passage.span), strict=True)),
        **{name: getattr(passage, name) for name in _COLUMNS},
    )


def _read(branch: Branch, *, after: int) -> list[recall.Passage]:
    return [
        recall.Passage(Span(*values[1:5]), *values[5:])
        for values in _rows(branch.chat.pk, after + 1, branch.depth)
        if branch.holds(values[0], values[5])
    ]


@prepared
def _rows(chat_id: UUID, first: int, last: int) -> QuerySet[Passage, Any]:
    rows = Passage.objects.filter(chat=chat_id, depth__range=(first, last))
    return rows.order_by("depth", "pk").values_list("segment", *_SPAN, *_COLUMNS)
