"""The engine's values, to and from the JSON that stores them."""

from typing import Any

from pydantic import TypeAdapter

from chatapp.transcript.parts import storable

_adapters: dict[type, TypeAdapter[Any]] = {}


def dump(value: object) -> Any:
    return storable(_adapter(type(value)).dump_python(value, mode="json"))


def load[T](kind: type[T], stored: object) -> T:
    value: T = _adapter(kind).validate_python(stored)
    return value


def _adapter(kind: type) -> TypeAdapter[Any]:
    return _adapters.get(kind) or _adapters.setdefault(kind, TypeAdapter(kind))
