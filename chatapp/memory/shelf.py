"""What a process keeps in memory of the chats that it served last."""

import threading
from collections import OrderedDict
from uuid import UUID

#: Each chat counts for something, so that short ones leave too.
_LEAST_SIZE = 100


class Shelf[T]:
    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: OrderedDict[UUID, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, chat_id: UUID) -> T | None:
        kept = self._kept.get(chat_id)
        return kept[0] if kept else None

    def put(self, chat_id: UUID, value: T, *, size: int) -> None:
        """Others leave to make room, the one used longest ago first."""
        size = max(size, _LEAST_SIZE)
        with self._lock:
            self._room += self._kept.get(chat_id, (value, 0))[1] - size
            self._kept[chat_id] = value, size
            self._kept.move_to_end(chat_id)
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
