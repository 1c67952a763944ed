"""A chat as JSON, a piece at a time, so that no chat is ever whole in memory."""

import base64
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User

from chatapp.accounts.models import Profile
from chatapp.memory import fact_edits, facts, stored
from chatapp.memory.models import Compaction, Fact, Memory
from chatapp.transcript.models import Chat, Message, Place, Placed
from chatapp.transfer import document, identity
from chatapp.transfer.remembering import FACT_FIELDS

PAGE = 200
_HEAD = {"format": document.FORMAT, "version": document.VERSION}


def account(owner: User) -> str:
    instructions = Profile.objects.filter(user=owner).values_list("instructions", flat=True)
    shared = [_fact(fact) for fact in fact_edits.for_all_chats(owner.pk).values()]
    content = document.Account(instructions.first() or "", shared)
    return _json(_HEAD | {"account": stored.dump(content)})


def chat(chat: Chat, *, with_files: bool) -> Iterator[str]:
    """One message a line. Raises `Chat.DoesNotExist` before its first piece, if at all."""
    # Whatever is read later holds all that these refer to.
    forgotten = list(chat.forgotten.order_by("pk"))
    markers = list(chat.compactions.order_by("pk"))
    keys = {one.key for one in forgotten}
    # A fact from all chats must stay redacted in this one, wherever it goes.
    events = [fact for fact in facts.events(chat) if fact.chat_id or fact.key in keys]
    tree = _Tree(chat)
    head = _settings(tree) | _memory(tree, sorted(events, key=lambda fact: fact.pk), markers)
    head["forgotten"] = [stored.dump(document.Forgotten(f.key, f.created_at)) for f in forgotten]
    yield _json(_HEAD | {"chat": head}).removesuffix("}}") + ',\n "messages": ['
    yield from _lines(_json(_message(tree, message)) for message in _in_pages(tree.ids))
    yield '\n ],\n "files": {'
    yield from _lines(_files(chat) if with_files else ())
    yield "\n }}}\n"


def _in_pages(ids: Sequence[int]) -> Iterator[Message]:
    for start in range(0, len(ids), PAGE):
        yield from Message.objects.filter(pk__in=ids[start : start + PAGE]).order_by("pk")


class _Tree:
    """The position that each of a chat's messages has in the export."""

    def __init__(self, chat: Chat) -> None:
        rows = sorted(chat.messages.values_list("pk", "segment", "depth"))
        self.chat = Chat.objects.select_related("restarted_from").get(pk=chat.pk)
        self.ids = [row[0] for row in rows]
        self._positions = {row[1:]: position for position, row in enumerate(rows)}

    def at(self, place: Placed | Place) -> int | None:
        return self._positions.get((place.segment, place.depth))

    def up_to(self, message_id: int | None) -> int | None:
        """Of this message, or else of the last one before it."""
        count = bisect_right(self.ids, message_id or 0)
        return count - 1 if count else None


def _settings(tree: _Tree) -> dict[str, Any]:
    chat = tree.chat
    kept = ("title", "named_by_owner", "pinned", "archived", "auto_tidy", "instructions")
    return {
        "id": identity.of_chat(chat),
        **{name: getattr(chat, name) for name in kept},
        "created_at": chat.created_at.isoformat(),
        "restarted_from": chat.restarted_from and identity.of_chat(chat.restarted_from),
        "current": tree.up_to(chat.leaf_id),
    }


def _memory(tree: _Tree, events: Sequence[Fact], markers: Sequence[Compaction]) -> dict[str, Any]:
    fact_ids = [fact.pk for fact in events]
    order: dict[int | None, int] = {marker.pk: at for at, marker in enumerate(markers)}
    cursor = Memory.objects.filter(pk=tree.chat.pk).values_list("facts_read", flat=True).first()
    read = (tree.at(Place(int(segment), depth)) for segment, depth in (cursor or {}).items())
    written = (
        document.Marker(
            at=tree.at(marker),
            parent=order.get(marker.parent_id),
            state=marker.state,  # type: ignore[arg-type]
            edited=marker.edited,
            shown_after=marker.shown_after,
            facts=bisect_right(fact_ids, marker.facts_through),
            content=document.renumbered(marker.value, lambda pk: tree.up_to(pk) or 0),
            created_at=marker.created_at,
        )
        for marker in markers
    )
    placed = (
        _fact(f, at=tree.at(f), source=tree.up_to(f.source_id), as_of=tree.up_to(f.as_of))
        for f in events
    )
    return {
        "facts": [*map(stored.dump, placed)],
        "facts_read": [position for position in read if position is not None],
        "markers": [*map(stored.dump, written)],
    }


def _fact(fact: Fact, **positions: int | None) -> document.Fact:
    fields = {name: getattr(fact, name) for name in (*FACT_FIELDS, "created_at")}
    fields.update(positions)
    return document.Fact(**fields)


def _message(tree: _Tree, message: Message) -> dict[str, Any]:
    """A `document.Message`, less what it has by default. Its parts are stored in that form."""
    unusual = {name: getattr(message, name) for name in ("problem", "model", "pinned", "rating")}
    return {
        "id": identity.of_message(tree.chat, message.pk, message.external_id),
        "parent": tree.at(tree.chat.place_above(message)),
        "role": message.role,
        "created_at": message.created_at.isoformat(),
        "status": "stopped" if message.unfinished else message.status,
        **{name: value for name, value in unusual.items() if value},
        "parts": message.content,
    }


def _files(chat: Chat) -> Iterator[str]:
    for attachment in chat.attachments.only("file", "chat"):
        with suppress(FileNotFoundError), attachment.file.open("rb") as file:
            yield f'"{attachment.pk}": "{base64.b64encode(file.read()).decode()}"'


def _lines(items: Iterable[str]) -> Iterator[str]:
    return (f"{',' if number else ''}\n  {item}" for number, item in enumerate(items))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
