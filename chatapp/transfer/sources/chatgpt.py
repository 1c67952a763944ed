"""ChatGPT: a `mapping` of nodes, in which its own workings stand between the messages."""

import json
import re
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from chatapp.transfer import document
from chatapp.transfer.sources import foreign
from chatapp.transfer.sources.foreign import Loose, Moment, Node
from compaction.messages import File

_SHOWN = ("text", "multimodal_text", "code")
#: Citations and widgets are fields between private-use characters. Older ones are in brackets.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201|【\\d[\\d:]*†[^【】]*】|[\ue200-\ue206]")


class _Author(Loose):
    role: str


class _Piece(Loose):
    text: str = ""
    content_type: str = ""
    asset_pointer: str = ""


class _Content(Loose):
    content_type: str = "text"
    parts: list[str | _Piece | None] = []
    text: str = ""


class _Reference(Loose):
    matched_text: str = ""
    #: What it showed, as Markdown.
    alt: str = ""


class _Upload(Loose):
    id: str = ""
    name: str = ""


class _Metadata(Loose):
    is_visually_hidden_from_conversation: bool = False
    model_slug: str = ""
    content_references: list[_Reference] = []
    attachments: list[_Upload] = []


class _Message(Loose):
    author: _Author
    content: _Content = _Content()
    metadata: _Metadata = _Metadata()
    recipient: str = "all"
    create_time: Moment = None


class _Node(Loose):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(Loose):
    mapping: dict[str, _Node]
    conversation_id: str = ""
    id: str = ""
    title: str = ""
    create_time: Moment = None
    current_node: str = ""
    is_archived: bool = False
    is_starred: bool = False


def read(record: Any) -> document.Chat:
    found = _Conversation.model_validate(record)
    return foreign.chat(
        "chatgpt",
        found.conversation_id or found.id,
        [_node(Node(key, node.parent), node.message) for key, node in found.mapping.items()],
        title=found.title,
        created_at=found.create_time,
        current=found.current_node,
        archived=found.is_archived,
        pinned=found.is_starred,
    )


def _node(node: Node, message: _Message | None) -> Node:
    if not message or message.metadata.is_visually_hidden_from_conversation:
        return node
    node.created_at, node.model = message.create_time, message.metadata.model_slug
    node.author, content = message.author.role, message.content
    pieces = [_Piece(text=part) if isinstance(part, str) else part for part in content.parts]
    texts = [piece.text for piece in pieces if piece] + [content.text]
    images = [
        piece.asset_pointer.rpartition("/")[2]
        for piece in pieces
        if piece and piece.content_type == "image_asset_pointer"
    ]
    if message.recipient == "canmore.create_textdoc":
        node.parts = foreign.written([_canvas("".join(texts))])
    elif message.recipient != "all" or content.content_type not in _SHOWN:
        pass
    elif node.role == "user":
        names = dict.fromkeys(images, "image.png")
        names |= {upload.id: upload.name for upload in message.metadata.attachments}
        node.parts = [
            *(File(key, name, "") for key, name in names.items()),
            *foreign.written(texts),
        ]
    elif node.role:
        node.parts = foreign.written(_readable(text, message.metadata) for text in texts)
    elif images and not any(texts):
        node.author, node.parts = "assistant", foreign.written([_("[A picture, not imported]")])
    return node


def _readable(text: str, metadata: _Metadata) -> str:
    shown = {reference.matched_text: reference.alt for reference in metadata.content_references}
    return _WIDGET.sub(lambda found: shown.get(found[0]) or _label(found[1] or ""), text)


def _label(widget: str) -> str:
    """The words that a widget stands for in its sentence. A citation has none."""
    match widget.split("\ue202"):
        case ["entity" | "product_entity", name, *_rest]:
            quoted = re.match(r'\[\s*"[^"]*"\s*,\s*("(?:[^"\\]|\\.)*")', name)
            with suppress(ValueError):
                return str(json.loads(quoted[1])) if quoted else name
        case ["url", label, address] if address.startswith("http"):
            return f"[{label}]({address})"
        case ["url" | "link_title" | "video", label, *_rest]:
            return label
    return ""


def _canvas(call: str) -> str:
    with suppress(ValueError, RecursionError):
        match json.loads(call):
            case {"name": str(name), "type": str(kind), "content": str(content)}:
                return foreign.fenced(name, content, kind.partition("/")[2])
    return call
