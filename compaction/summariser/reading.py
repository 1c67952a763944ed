"""Going through a long stretch of a branch without holding it all, or paying for it all."""

from collections.abc import Iterator

from compaction.inputs import History
from compaction.messages import Message, Text, count_parts

_PAGE = 500


def messages(history: History, first: int, last: int) -> Iterator[Message]:
    for start in range(max(0, first), last + 1, _PAGE):
        yield from history.between(start, min(last, start + _PAGE - 1))


def affordable(history: History, first: int, last: int, tokens: float) -> tuple[int, int]:
    """The earliest depth from which the text through `last` is within `tokens`, and its size."""
    spent = 0
    for end in range(last, first - 1, -_PAGE):
        for message in reversed(history.between(max(first, end - _PAGE + 1), end)):
            size = _written(message)
            if spent + size > tokens:
                return message.depth + 1, spent
            spent += size
    return first, spent


def _written(message: Message) -> int:
    """Files and tool results reach the summariser as short stand-ins, so only text is counted."""
    texts = [part for part in message.parts if isinstance(part, Text)]
    return message.tokens if len(texts) == len(message.parts) else count_parts(texts)
