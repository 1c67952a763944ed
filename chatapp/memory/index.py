"""The recall index: passages as rows, and in each process the engine's `Index` over them."""

import threading
from collections import OrderedDict
from dataclasses import astuple, dataclass
from uuid import UUID

from chatapp.memory.models import Passage
from chatapp.transcript.branch import Branch
from compaction import recall
from compaction.messages import Span

#: About 700 bytes each. The chats that were used longest ago make room.
PASSAGES_IN_MEMORY = 250_000

_COLUMNS = ("depth", "role", "tokens", "day", "cues", "terms", "vector")
_SPAN = ("message_id", "part", "start", "end")


@dataclass(frozen=True)
class _Loaded:
    index: recall.Index
    version: int
    segment: int


_loaded: OrderedDict[UUID, _Loaded] = OrderedDict()
_lock = threading.Lock()


def of(branch: Branch, version: int) -> recall.Index:
    """The branch's index. Only rows that this process has not seen are read."""
    with _lock:
        known = _loaded.get(branch.chat.pk)
    index = recall.Index()
    if known and known.version == version:
        shared = branch.shared_depth(known.segment, known.index.through)
        index = known.index if shared == known.index.through else known.index.before(shared + 1)
    index = index.extended(_read(branch, after=index.through))
    _keep(branch.chat.pk, _Loaded(index, version, branch.segment_at(index.through)))
    return index


def row(passage: recall.Passage, branch: Branch) -> Passage:
    return Passage(
        chat_id=branch.chat.pk,
        segment=branch.segment_at(passage.depth),
        **dict(zip(_SPAN, astuple(passage.span), strict=True)),
        **{name: getattr(passage, name) for name in _COLUMNS},
    )


def _read(branch: Branch, *, after: int) -> list[recall.Passage]:
    rows = branch.chat.passages.filter(depth__range=(after + 1, branch.depth))
    return [
        recall.Passage(Span(*values[1:5]), *values[5:])
        for values in rows.order_by("depth", "pk").values_list("segment", *_SPAN, *_COLUMNS)
        if branch.holds(values[0], values[5])
    ]


def _keep(chat_id: UUID, loaded: _Loaded) -> None:
    with _lock:
        _loaded[chat_id] = loaded
        _loaded.move_to_end(chat_id)
        # Each chat counts for something, so that short ones leave too.
        size = sum(len(kept.index) + 100 for kept in _loaded.values())
        while size > PASSAGES_IN_MEMORY and len(_loaded) > 1:
            size -= len(_loaded.popitem(last=False)[1].index) + 100
