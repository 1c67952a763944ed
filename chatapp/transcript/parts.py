"""A message's parts, to and from the JSON that stores them."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from compaction.messages import Part

_PARTS = TypeAdapter(tuple[Annotated[Part, Field(discriminator="type")], ...])


def load(stored: list[dict[str, Any]]) -> tuple[Part, ...]:
    return _PARTS.validate_python(stored)


def dump(parts: Iterable[Part]) -> list[dict[str, Any]]:
    return [storable(part) for part in _PARTS.dump_python(tuple(parts))]


def storable(value: Any) -> Any:
    """Text or JSON without what a database refuses: NUL, and halves of surrogate pairs."""
    match value:
        case str():
            return value.replace("\0", "").encode(errors="replace").decode()
        case dict():
            return {storable(key): storable(item) for key, item in value.items()}
        case list():
            return [storable(item) for item in value]
        case _:
            return value
