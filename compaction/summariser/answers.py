"""The form of the summariser's answers."""

import json
import re
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from compaction.memory import Section
from compaction.request import Completion


class Refused(Exception):
    """An answer that cannot be used. The message says why, and holds no text of the chat."""


class Offer(BaseModel):
    quote: str
    action: Literal["set", "retire"] = "set"
    replaces: str = ""
    kind: str = ""
    subject: str = ""
    value: str = ""
    agreement: str = ""


class NewLine(BaseModel):
    section: Section
    text: str
    sources: list[int] = []


class FactsAnswer(BaseModel):
    facts: list[Offer]


class SummaryAnswer(BaseModel):
    notes: str = ""
    drop: list[str] = []
    add: list[NewLine]
    goal_changed: bool = False
    facts: list[Offer] = []


_OPENING = re.compile(r'\{\s*"')
_MOST_OPENINGS = 200


def schema(form: type[BaseModel], kinds: Iterable[str]) -> dict[str, Any]:
    """The form as structured output takes it: closed objects, every field required."""
    whole = form.model_json_schema()
    whole["$defs"]["Offer"]["properties"]["kind"]["enum"] = list(kinds)

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        result: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
        if "items" in node:
            result["items"] = plain(node["items"])
        if fields := node.get("properties"):
            result["properties"] = {name: plain(field) for name, field in fields.items()}
            result |= {"required": list(fields), "additionalProperties": False}
        return result

    return plain(whole)


def parse[Answer: BaseModel](form: type[Answer], completion: Completion) -> Answer:
    """Without structured output, the object may stand in a code fence or amid prose."""
    if completion.stop_reason != "end_turn":
        raise Refused(f"The answer was unfinished ({completion.stop_reason or 'cut off'}).")
    if not completion.text.strip():
        raise Refused("The answer was empty.")
    for opening in list(_OPENING.finditer(completion.text))[:_MOST_OPENINGS]:
        try:
            found, _ = json.JSONDecoder(strict=False).raw_decode(completion.text, opening.start())
            # Going through JSON again refuses lone surrogates, which no store can hold.
            return form.model_validate_json(json.dumps(found))
        except json.JSONDecodeError, RecursionError, ValidationError:
            continue
    raise Refused("The answer did not follow the schema.")
