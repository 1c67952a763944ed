"""One branch, held in memory."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from compaction.inputs import Embedder
from compaction.messages import Message, Part, Role, Text, count_parts
from compaction.recall import Index, passages

Content = str | Iterable[Part]


class Transcript:
    """A `History` that indexes its new messages when it is next searched."""

    def __init__(self, messages: Iterable[Message] = (), embedder: Embedder | None = None) -> None:
        self.messages: list[Message] = []
        self._by_id: dict[int, Message] = {}
        self._embedder = embedder
        self._index = Index()
        self._indexed = 0
        for message in messages:
            self.append(message)

    def append(self, message: Message) -> None:
        if message.depth != len(self.messages):
            raise ValueError("A message's depth must be its position on the branch.")
        self.messages.append(message)
        self._by_id[message.id] = message

    def draft(self, role: Role, content: Content, created_at: datetime) -> Message:
        """The message that would come next. Ids count from 1."""
        if isinstance(content, str):
            content = [Text(content)] if content.strip() else []
        parts = tuple(content)
        depth = len(self.messages)
        return Message(depth + 1, depth, role, parts, created_at, count_parts(parts))

    def add(self, role: Role, content: Content, created_at: datetime) -> Message:
        message = self.draft(role, content, created_at)
        self.append(message)
        return message

    def between(self, first: int, last: int) -> Sequence[Message]:
        return self.messages[max(0, first) : max(0, last + 1)]

    def get(self, ids: Iterable[int]) -> Mapping[int, Message]:
        return {id_: self._by_id[id_] for id_ in ids if id_ in self._by_id}

    def index(self) -> Index:
        new = self.messages[self._indexed :]
        self._index = self._index.extended(passages(new, self._embedder))
        self._indexed += len(new)
        return self._index
