"""A policy as a JSON file, to carry between instances or keep in a repository."""

import json
from typing import IO, Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from chatapp.accounts.refusal import Refused
from compaction.policy import Policy

MOST_BYTES = 2 * 1024 * 1024


class PolicyFile(BaseModel):
    """Settings that are left out have their defaults."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    name: str = ""
    settings: Policy


def dump(name: str, value: Policy) -> str:
    return PolicyFile(name=name, settings=value).model_dump_json(indent=2) + "\n"


def load(file: IO[bytes]) -> PolicyFile:
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise Refused("A policy file is at most 2 MB.")
    try:
        return PolicyFile.model_validate(json.loads(content, object_pairs_hook=_each_once))
    except ValidationError as error:
        raise Refused(explain(error)) from None
    except UnicodeDecodeError:
        raise Refused("This is not UTF-8. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"This is not valid JSON: {error}.") from None


def explain(error: ValidationError) -> str:
    sentences = []
    for fault in error.errors()[:5]:
        path, why = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        sentences.append(f"{path}: {why}" if path else why)
    return " ".join(sentence.rstrip(".") + "." for sentence in sentences)


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'"{key}" is given twice')
        found[key] = value
    return found
