"""The format that `replay` reads: a title and a list of messages."""

from typing import Any

from chatapp.transfer import document
from chatapp.transfer.sources import foreign
from chatapp.transfer.sources.foreign import Node, moment, written
from compaction import chatfile


def read(record: Any) -> document.Chat:
    found = chatfile.Chat.model_validate(record)
    nodes = [
        Node(str(at), str(at - 1), said.role, written([said.content]), moment(said.created_at))
        for at, said in enumerate(found.messages)
    ]
    return foreign.chat("file", "", nodes, title=found.title)
