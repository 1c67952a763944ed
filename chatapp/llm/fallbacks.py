"""Doing without tools or structured output, on a server that refuses them."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Literal

from chatapp.llm import api
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.wire import Json

Feature = Literal["tools", "output_config"]

_COMPLAINTS: dict[Feature, re.Pattern[str]] = {
    "tools": re.compile(r"\btools?\b|tool_choice", re.I),
    "output_config": re.compile(r"output.config|output.format|schema|structured", re.I),
}
_refused: set[tuple[str, str, Feature]] = set()


def refused(model_name: str, feature: Feature) -> bool:
    return (api.address(), model_name, feature) in _refused


def forget() -> None:
    _refused.clear()


async def send[T](call: Callable[[Json], Awaitable[T]], body: Json, feature: Feature) -> T:
    """Make the call; if the server complains of the feature, make it without, from now on."""
    if refused(body["model"], feature):
        return await call(_without(body, feature))
    try:
        return await call(body)
    except ModelError as error:
        complained = error.problem == Problem.UNKNOWN and _COMPLAINTS[feature].search(error.detail)
        if feature not in body or not complained:
            raise
    answer = await call(_without(body, feature))
    _refused.add((api.address(), body["model"], feature))
    return answer


def schema_instruction(schema: Json) -> str:
    return (
        "Answer with one JSON object and nothing else. It must follow this JSON Schema:\n"
        + json.dumps(schema, ensure_ascii=False)
    )


def bare_json(text: str) -> str:
    """The object alone: a model that is only asked for JSON likes to put it in a code fence."""
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else text


def _without(body: Json, feature: Feature) -> Json:
    plain = {key: value for key, value in body.items() if key not in (feature, "tool_choice")}
    plain["messages"] = [
        message | {"content": [_as_text(block) for block in message["content"]]}
        for message in body["messages"]
    ]
    return plain


def _as_text(block: Json) -> Json:
    match block["type"]:
        case "tool_use":
            arguments = json.dumps(block["input"], ensure_ascii=False)
            return {"type": "text", "text": f"[Used {block['name']}: {arguments}]"}
        case "tool_result":
            return {"type": "text", "text": f"[Result of the tool]\n{block.get('content', '')}"}
        case _:
            return block
