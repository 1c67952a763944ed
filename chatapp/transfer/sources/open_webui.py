"""Open WebUI: a tree in `history.messages`, with or without a `chat` round it."""

import re
from typing import Any

from chatapp.transfer import document
from chatapp.transfer.sources import foreign
from chatapp.transfer.sources.foreign import Loose, Moment, Node
from compaction.messages import File

#: It keeps thinking and tool calls inside the reply's text.
_WORKINGS = re.compile(
    r'<details\s+type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>\s*|\Z)', re.DOTALL
)
_INLINE_IMAGE = re.compile(r"data:image/(\w+);base64,")


class _Block(Loose):
    text: str = ""


class _Output(Loose):
    type: str = "message"
    content: list[_Block] | str = ""


class _Upload(Loose):
    name: str = ""
    url: str = ""
    file: Any = None


class _Message(Loose):
    role: str = ""
    parentId: str | None = None
    content: str | list[_Block] = ""
    output: list[_Output] = []
    files: list[_Upload] = []
    model: str = ""
    timestamp: Moment = None


class _History(Loose):
    messages: dict[str, _Message] = {}
    currentId: str = ""


class _Chat(Loose):
    id: str = ""
    title: str = ""
    history: _History = _History()
    #: The branch on show, which is all that the oldest exports have.
    messages: Any = []
    timestamp: Moment = None
    created_at: Moment = None
    pinned: bool = False
    archived: bool = False


class _Flat(Loose):
    messages: list[_Message]


def read(record: Any) -> document.Chat:
    wrapped = isinstance(record.get("chat"), dict)
    around = {key: value for key, value in record.items() if value}
    found = _Chat.model_validate(record["chat"] | around if wrapped else record)
    files: dict[str, str] = {}
    if tree := found.history.messages:
        nodes = [_node(Node(key, one.parentId), one, files) for key, one in tree.items()]
    else:
        flat = enumerate(_Flat(messages=found.messages).messages)
        nodes = [_node(Node(str(at), str(at - 1)), one, files) for at, one in flat]
    return foreign.chat(
        "open-webui",
        found.id,
        nodes,
        title=found.title,
        created_at=found.created_at or found.timestamp,
        current=found.history.currentId,
        pinned=found.pinned,
        archived=found.archived,
        files=files,
    )


def _node(node: Node, message: _Message, files: dict[str, str]) -> Node:
    node.author, node.created_at = message.role, message.timestamp
    text = _text(message.content)
    if node.role == "user":
        node.parts = [*(_file(upload, files) for upload in message.files), *foreign.written([text])]
    else:
        output = (_text(item.content) for item in message.output if item.type == "message")
        node.parts = foreign.written([_WORKINGS.sub("", text)]) or foreign.written(output)
        node.model = message.model
    return node


def _text(content: str | list[_Block]) -> str:
    return content if isinstance(content, str) else "".join(block.text for block in content)


def _file(upload: _Upload, files: dict[str, str]) -> File:
    if image := _INLINE_IMAGE.match(upload.url):
        files[key := f"inline {len(files)}"] = upload.url[image.end() :]
        return File(key, upload.name or f"image.{image[1]}", "")
    match upload.file:
        case {"data": {"content": str(text)}}:
            return File("", upload.name or "pasted.txt", "", text)
    return File("", upload.name or "file", "")
