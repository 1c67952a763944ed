"""Reading one branch of a chat's tree."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from chatapp.prepared import prepared
from chatapp.transcript.models import ENGINE_FIELDS, Chat, Message, Place, Placed, engine_message
from compaction import messages


class Branch:
    """The path from the first message down to one place.

    It is a few segments end to end, so whether it holds a message is a look-up, with no query.
    """

    def __init__(self, chat: Chat, end: Placed | Place | None) -> None:
        self.chat = chat
        self.segment, self.depth = (end.segment, end.depth) if end else (0, -1)
        self._starts, self._segments = zip(
            *reversed(list(self._ancestry(self.segment))), strict=True
        )

    @classmethod
    def on_show(cls, chat: Chat) -> Branch:
        return cls(chat, chat.leaf)

    def within(self, chat: Chat) -> Branch:
        """The same branch, in a fresher copy of the chat."""
        return Branch(chat, Place(self.segment, self.depth))

    def _ancestry(self, segment: int) -> Iterator[tuple[int, int]]:
        """The first depth and number of a segment, and of each one above it."""
        while segment:
            above, start = self.chat.forks[segment - 1]
            yield start, segment
            segment = above
        yield -1, 0

    def segment_at(self, depth: int) -> int:
        return int(self._segments[bisect_right(self._starts, depth) - 1])

    def holds(self, segment: int, depth: int) -> bool:
        return depth <= self.depth and self.segment_at(depth) == segment

    def shared_depth(self, segment: int, depth: int) -> int:
        """How far this branch and the one that ends at that place are the same."""
        for start, theirs in self._ancestry(segment):
            if theirs in self._segments:
                following = self._segments.index(theirs) + 1
                leaves_at = self._starts[following : following + 1]
                return int(min(depth, self.depth, *(start - 1 for start in leaves_at)))
            depth = start - 1
        raise AssertionError("Every branch starts in segment 0.")

    def keep[P: Placed](self, things: Iterable[P]) -> list[P]:
        return [thing for thing in things if self.holds(thing.segment, thing.depth)]

    def span(self, first: int, last: int) -> QuerySet[Message]:
        """The messages of every branch at these depths."""
        return self.chat.messages.filter(depth__range=(first, min(last, self.depth))).order_by(
            "depth"
        )

    def between(self, first: int, last: int) -> list[Message]:
        return self.keep(self.chat.between(first, min(last, self.depth)))

    def values(self, ids: Iterable[int]) -> list[messages.Message]:
        rows = Message.objects.filter(pk__in=ids).values_list("chat", "segment", *ENGINE_FIELDS)
        return self._values(row[1:] for row in rows if row[0] == self.chat.pk)

    def values_between(self, first: int, last: int) -> list[messages.Message]:
        return self._values(_rows_between(self.chat.pk, first, min(last, self.depth)))

    def _values(self, rows: Iterable[tuple[Any, ...]]) -> list[messages.Message]:
        """A turn may read hundreds, so they are spared becoming instances."""
        found = ((row[0], engine_message(*row[1:])) for row in rows)
        return [message for segment, message in found if self.holds(segment, message.depth)]


@prepared
def _rows_between(chat_id: UUID, first: int, last: int) -> QuerySet[Message, Any]:
    rows = Message.objects.filter(chat=chat_id, depth__range=(first, last)).order_by("depth")
    return rows.values_list("segment", *ENGINE_FIELDS)
