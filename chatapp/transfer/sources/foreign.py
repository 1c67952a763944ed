"""What other products' exports have in common: loose JSON, and nodes that name their parents."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from chatapp.accounts.refusal import Refused
from chatapp.chat import titles
from chatapp.transcript.parts import storable
from chatapp.transfer import document
from compaction.messages import Part, Role, Text

_LONGEST_ID = 150
_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}
#: Authors whose messages the other product did not show.
_WORKINGS = ("", "system", "developer", "tool", "function")


def moment(value: object) -> datetime | None:
    """ISO text, or seconds, or thousandths or less of one. What is no date counts as missing."""
    when = None
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if isinstance(value, str) and not value.replace(".", "").isdigit():
            when = datetime.fromisoformat(value)
        elif isinstance(value, str | int | float):
            scaled = (float(value) / per_second for per_second in (1, 1e3, 1e6, 1e9))
            when = datetime.fromtimestamp(next((s for s in scaled if s < 1e11), 0), UTC)
        elif isinstance(value, datetime):
            when = value
    when = when and when.replace(tzinfo=when.tzinfo or UTC)
    return when if when and document.EARLIEST <= when <= document.LATEST else None


Moment = Annotated[datetime | None, BeforeValidator(moment)]


class Loose(BaseModel):
    """A null is the same as a missing field, and fields that we do not know are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {
                name: data[name] for name in cls.__pydantic_fields__ if data.get(name) is not None
            }
        return data


@dataclass(slots=True)
class Node:
    """One with no role or no parts is left out, and its children move up."""

    id: str
    parent: str | None
    author: str = ""
    parts: Sequence[Part] = ()
    created_at: datetime | None = None
    model: str = ""

    @property
    def role(self) -> Role | None:
        return _ROLES.get(self.author.strip().lower())


@dataclass(slots=True)
class Chat(document.Chat):
    #: Authors that are not known here. Their messages are left out, which the person is told.
    strangers: Sequence[str] = ()


def written(passages: Iterable[str]) -> list[Text]:
    text = "\n\n".join(passage for passage in passages if passage.strip())
    return [Text(text)] if text else []


def fenced(title: str, code: str, language: str = "") -> str:
    """A document that the other product showed beside the reply."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    heading = f"**{' '.join(title.split())}**\n\n" if title.strip() else ""
    return f"{heading}{fence}{re.sub(r'[^a-zA-Z+#]', '', language)}\n{code}\n{fence}"


def chat(
    source: str,
    own_id: str,
    nodes: Sequence[Node],
    *,
    title: str,
    created_at: datetime | None = None,
    current: str = "",
    **settings: Any,
) -> document.Chat:
    """With no id of its own, a chat is known by all that it holds."""
    times = [node.created_at for node in nodes if node.created_at]
    created_at = created_at or min(times, default=timezone.now())
    messages, positions = _arranged(nodes, created_at)
    newest = max(range(len(messages)), key=lambda at: (messages[at].created_at, at), default=None)
    shown = positions.get(current)
    texts = (part.text for message in messages for part in message.parts if isinstance(part, Text))
    return Chat(
        id=f"{source}:{_short(own_id) if own_id else _fingerprint(title, nodes)}",
        title=title.strip() or titles.provisional(next(texts, "")),
        named_by_owner=bool(title.strip()),
        created_at=created_at,
        messages=messages,
        current=_end_below(newest if shown is None else shown, messages),
        strangers=sorted({node.author for node in nodes if not node.role} - {*_WORKINGS}),
        **settings,
    )


def _arranged(
    nodes: Sequence[Node], start: datetime
) -> tuple[list[document.Message], dict[str | None, int | None]]:
    """The messages, and for each node its position or that of the nearest one above it."""
    messages: list[document.Message] = []
    positions: dict[str | None, int | None] = {}
    for node in _parents_first(nodes):
        parent = positions[node.id] = positions.get(node.parent)
        if node.role and node.parts:
            when = node.created_at or (start if parent is None else messages[parent].created_at)
            positions[node.id] = len(messages)
            messages.append(
                document.Message(
                    _short(node.id), parent, node.role, [*node.parts], when, model=node.model
                )
            )
    return messages, positions


def _parents_first(nodes: Sequence[Node]) -> Iterator[Node]:
    """A node whose parent is missing starts a branch of its own."""
    children: dict[str | None, list[Node]] = {None: []} | {node.id: [] for node in nodes}
    if len(children) <= len(nodes):
        raise Refused(_("Two of its messages have the same id."))
    for node in sorted(nodes, key=lambda node: node.created_at or document.EARLIEST):
        children[node.parent if node.parent in children else None].append(node)
    waiting = children.pop(None)[::-1]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children.pop(node.id))
    if children:
        raise Refused(_("Its messages answer each other in a circle."))


def _end_below(position: int | None, messages: Sequence[document.Message]) -> int | None:
    """A branch on show runs to its end, through the latest version at each fork."""
    last_child = {message.parent: at for at, message in enumerate(messages)}
    while position in last_child:
        position = last_child[position]
    return position


def _short(name: str) -> str:
    fits = 0 < len(name) <= _LONGEST_ID and storable(name) == name
    return name if fits else hashlib.sha256(json.dumps(name).encode()).hexdigest()


def _fingerprint(title: str, nodes: Sequence[Node]) -> str:
    digest = hashlib.sha256(json.dumps(title).encode())
    for node in nodes:
        said = [part.text for part in node.parts if isinstance(part, Text)]
        when = node.created_at and node.created_at.timestamp()
        digest.update(json.dumps([node.id, node.role, said, when]).encode())
    return digest.hexdigest()
