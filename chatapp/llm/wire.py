"""A `Request` as the body of a Messages API call."""

import base64
from collections.abc import Callable
from typing import Any

from compaction.messages import File, Part, Text, ToolResult, ToolUse
from compaction.request import Block, Request, Usage

Json = dict[str, Any]
#: Gives the bytes of an image or a PDF.
Load = Callable[[File], bytes]


def to_wire(request: Request, model_name: str, load: Load | None = None) -> Json:
    """Without `load`, as in a replay, an image or a PDF has its place but no data."""
    body: Json = {"model": model_name, "max_tokens": request.max_output}
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
    if request.system.strip():
        body["system"] = [{"type": "text", "text": request.system}]
    if request.cache_prefix:
        for section in body.keys() & {"tools", "system"}:
            _mark(body[section][-1])
    body["messages"] = [
        {"role": turn.role, "content": [_block(block, load) for block in turn.blocks]}
        for turn in request.turns
    ]
    if request.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    return body


def content(part: Part, load: Load | None = None) -> Json:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case ToolUse():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.input}
        case ToolResult():
            result: Json = {"type": "tool_result", "tool_use_id": part.tool_use_id}
            if part.text.strip():
                result["content"] = part.text
            if part.is_error:
                result["is_error"] = True
            return result
        case File():
            data = base64.b64encode(load(part)).decode() if load else ""
            source = {"type": "base64", "media_type": part.media_type, "data": data}
            if part.media_type.startswith("image/"):
                return {"type": "image", "source": source}
            return {"type": "document", "source": source, "title": part.name}


def usage(counts: Json) -> Usage:
    return Usage(
        input=counts.get("input_tokens") or 0,
        cache_read=counts.get("cache_read_input_tokens") or 0,
        cache_write=counts.get("cache_creation_input_tokens") or 0,
        output=counts.get("output_tokens") or 0,
    )


def _block(block: Block, load: Load | None) -> Json:
    wire = content(block.part, load)
    if block.cache:
        _mark(wire)
    return wire


def _mark(block: Json) -> None:
    block["cache_control"] = {"type": "ephemeral"}
