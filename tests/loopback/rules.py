"""What the real API answers with a 400."""

import hashlib
import json

from tests.loopback.recording import blocks, prompt_blocks, unmarked

_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_LENGTHS = {"minLength", "maxLength", "maxItems"}


def always_thinks(model):
    return model.startswith(("claude-sonnet-5", "claude-opus-5"))


def signature(body, thought):
    """A thinking block is signed over the tools, the system prompt and all earlier messages."""
    signed = [thought, [(role, unmarked(block)) for role, block in prompt_blocks(body)]]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def broken(body, max_output):
    """The first rule that the request breaks, if any."""
    if not body.get("messages") or not body.get("model"):
        return "model and messages are required"
    checks = _parameters(body, max_output), _turns(body), _tool_pairs(body), _thinking(body)
    schema = body.get("output_config", {}).get("format", {}).get("schema", {})
    return next((rule for check in (*checks, _schema(schema)) for rule in check), None)


def _parameters(body, max_output):
    for name in body.keys() & {"temperature", "top_p", "top_k"}:
        yield f"{name} is not supported"
    if not 1 <= body.get("max_tokens", 0) <= max_output:
        yield f"max_tokens must be from 1 to {max_output}"
    thinking = body.get("thinking", {}).get("type")
    if thinking == "enabled" or (thinking == "disabled" and always_thinks(body["model"])):
        yield f"thinking.type {thinking} is not supported"
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    if forced and always_thinks(body["model"]):
        yield "a forced choice is not supported"


def _turns(body):
    messages, prompt = body["messages"], prompt_blocks(body)
    if messages[0]["role"] != "user":
        yield "the first message must be the user's"
    if messages[-1]["role"] != "user":
        yield "assistant prefill is not supported"
    if not all(turn["content"] for turn in messages):
        yield "messages must have content"
    if any(block.get("type") == "text" and not block["text"].strip() for _, block in prompt):
        yield "text blocks must not be blank"
    if any("source" in block and not block["source"].get("data") for _, block in prompt):
        yield "an image or document must have data"
    if sum("cache_control" in block for _, block in prompt) + ("cache_control" in body) > 4:
        yield "at most 4 blocks may have cache_control"


def _tool_pairs(body):
    open_uses, seen = [], set()
    for turn in body["messages"]:
        content = blocks(turn["content"])
        results = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        leading = all(block["type"] == "tool_result" for block in content[: len(results)])
        if sorted(results) != sorted(open_uses) or not leading:
            yield "each tool_result must directly follow its tool_use"
        open_uses = [block["id"] for block in content if block["type"] == "tool_use"]
        if turn["role"] != "assistant" and open_uses:
            yield "a tool_use must be the assistant's"
        if seen.intersection(open_uses):
            yield "tool_use ids must be unique"
        seen.update(open_uses)


def _thinking(body):
    for at, turn in enumerate(body["messages"]):
        for block in blocks(turn["content"]):
            if block["type"] == "thinking":
                earlier = body | {"messages": body["messages"][:at]}
                if block.get("signature") != signature(earlier, block["thinking"]):
                    yield "invalid signature in thinking block"


def _schema(schema):
    nodes = list(_nodes(schema, schema.get("$defs", {}), ()))
    if None in nodes:
        yield "recursive definitions are not supported"
        return
    for node in nodes:
        for keyword in node.keys() & (_BOUNDS | _LENGTHS):
            yield f"{keyword} is not supported"
        if node.get("minItems", 0) > 1:
            yield "minItems above 1 is not supported"
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
    fields = [
        (name in node.get("required", ()), field)
        for node in nodes
        for name, field in node.get("properties", {}).items()
    ]
    if sum(not required for required, _ in fields) > 24:
        yield "too many optional parameters"
    if sum("anyOf" in field or isinstance(field.get("type"), list) for _, field in fields) > 16:
        yield "too many union parameters"


def _nodes(node, definitions, inside):
    """Each part of a schema, and None where it refers to itself."""
    yield node
    if reference := node.get("$ref"):
        name = reference.rpartition("/")[2]
        if name in inside or reference == "#":
            yield None
        else:
            yield from _nodes(definitions[name], definitions, (*inside, name))
    items = [node["items"]] if "items" in node else []
    for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), *items):
        yield from _nodes(child, definitions, inside)
