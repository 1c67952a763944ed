"""Claude: a list of `chat_messages`. Only newer exports say which message each one answers."""

from typing import Any

from chatapp.transfer import document
from chatapp.transfer.sources import foreign
from chatapp.transfer.sources.foreign import Loose, Moment, Node
from compaction.messages import File, Part


class _Block(Loose):
    type: str = "text"
    text: str = ""
    name: str = ""
    input: Any = None
    prompt: str = ""


class _Upload(Loose):
    file_name: str = ""
    extracted_content: str = ""


class _Message(Loose):
    sender: str
    uuid: str = ""
    parent_message_uuid: str = ""
    text: str = ""
    content: list[_Block] = []
    attachments: list[_Upload] = []
    files: list[_Upload] = []
    created_at: Moment = None


class _Conversation(Loose):
    chat_messages: list[_Message]
    uuid: str = ""
    name: str = ""
    created_at: Moment = None
    current_leaf_message_uuid: str = ""
    is_starred: bool = False


def read(record: Any) -> document.Chat:
    found = _Conversation.model_validate(record)
    nodes: list[Node] = []
    for number, message in enumerate(found.chat_messages):
        parent = message.parent_message_uuid or (nodes[-1].id if nodes else None)
        parts: list[Part] = [*_files(message), *foreign.written(_passages(message))]
        nodes.append(
            Node(message.uuid or str(number), parent, message.sender, parts, message.created_at)
        )
    return foreign.chat(
        "claude",
        found.uuid,
        nodes,
        title=found.name,
        created_at=found.created_at,
        current=found.current_leaf_message_uuid,
        pinned=found.is_starred,
    )


def _passages(message: _Message) -> list[str]:
    """`text` runs thinking and injected prompts into the words, so the blocks come first."""
    passages = [_passage(block) for block in message.content]
    if any(passages) or any(block.type == "thinking" for block in message.content):
        return passages
    text = message.text
    for block in message.content:
        text = text.replace(block.prompt, "").strip() if block.prompt else text
    return [text]


def _passage(block: _Block) -> str:
    match block.type, block.name, block.input:
        case "text", _, _:
            return block.text
        case "tool_use", "artifacts", {"content": str(code)} | {"new_str": str(code)}:
            title, language = (str(block.input.get(key) or "") for key in ("title", "language"))
            return foreign.fenced(title, code, language)
        case "tool_use", "create_file", {"path": str(path), "file_text": str(code)}:
            return foreign.fenced(path.rpartition("/")[2], code)
    return ""


def _files(message: _Message) -> list[File]:
    """An export has the text of what was pasted or attached, and only the names of pictures."""
    named = {upload.file_name for upload in message.attachments}
    uploads = [*message.attachments, *(f for f in message.files if f.file_name not in named)]
    return [
        File("", upload.file_name or "pasted.txt", "", upload.extracted_content)
        for upload in uploads
        if upload.file_name or upload.extracted_content
    ]
