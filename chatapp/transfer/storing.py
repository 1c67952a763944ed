"""Storing one chat of an export: all of it, or the messages that an earlier import lacked.

It goes in short transactions. If it is cut off, importing the file again adds the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.llm.errors import Problem
from chatapp.transcript import signals, tree
from chatapp.transcript.models import Chat, Message, Place
from chatapp.transcript.parts import storable
from chatapp.transcript.search import index
from chatapp.transfer import document, identity, remembering
from chatapp.transfer.files import Files
from chatapp.transfer.remembering import Spot

_STEP_MESSAGES = 100
_STEP_TOKENS = 100_000


@dataclass(frozen=True)
class Stored:
    chat: Chat
    is_new: bool
    #: How many messages.
    added: int


def store(
    owner: User, read: document.Chat, files: Files, on_step: Callable[[float], None]
) -> Stored:
    chat = identity.find_chat(owner, read.id)
    is_new, spots = not chat, _stored_already(chat, read) if chat else {}
    missing = [at for at in range(len(read.messages)) if at not in spots]
    if chat and not missing:
        return Stored(chat, is_new, 0)
    for step in _steps(read, missing, files):
        with transaction.atomic():
            seen = chat or _create(owner, read)
            with tree.editing(seen.pk) as chat:
                _check_alone(chat, seen.revision)
                _add(chat, step, read, spots)
                files.attach(chat)
                if len(spots) == len(read.messages):
                    remembering.restore(chat, read, spots)
        index.index_chat(chat.pk)
        on_step(len(spots) / max(len(read.messages), 1))
    assert chat
    return Stored(chat, is_new, len(missing))


def _stored_already(chat: Chat, read: document.Chat) -> dict[int, Spot]:
    rows = chat.messages.values_list("external_id", "pk", "segment", "depth", "status")
    known = {
        identity.of_message(chat, pk, external): Spot(pk, segment, depth, status == "deleted")
        for external, pk, segment, depth, status in rows
    }
    return {at: known[one.id] for at, one in enumerate(read.messages) if one.id in known}


def _steps(
    read: document.Chat, missing: Sequence[int], files: Files
) -> Iterator[dict[int, Message]]:
    """Unsaved messages by position. They are made outside the lock, as counting takes a while."""
    step: dict[int, Message] = {}
    tokens = 0
    for at in missing:
        step[at] = _message(read.messages[at], files)
        tokens += step[at].tokens
        if at != missing[-1] and (len(step) >= _STEP_MESSAGES or tokens >= _STEP_TOKENS):
            yield step
            step, tokens = {}, 0
    yield step


def _message(read: document.Message, files: Files) -> Message:
    message = Message(
        external_id=read.id,
        role=read.role,
        status=read.status,
        problem=read.problem if read.problem in Problem.values else "",
        model=storable(read.model)[:200],
        pinned=read.pinned,
        rating=read.rating,
        created_at=read.created_at,
    )
    message.write([] if read.status == "deleted" else map(files.part, read.parts))
    return message


def _create(owner: User, read: document.Chat) -> Chat:
    settings = ("named_by_owner", "pinned", "archived", "auto_tidy", "instructions", "created_at")
    fields = {name: getattr(read, name) for name in settings} | {
        "title": " ".join(storable(read.title).split())[:200],
        "updated_at": read.created_at,
        "restarted_from": read.restarted_from and identity.find_chat(owner, read.restarted_from),
    }
    chat, created = owner.chats.exclude(external_id="").get_or_create(
        owner=owner, external_id=read.id, defaults=fields
    )
    if not created:
        raise Refused(_at_once())
    return chat


def _check_alone(chat: Chat, seen: int) -> None:
    changed = chat.messages.filter(revision__gt=seen).exclude(external_id="")
    if chat.revision > seen + 1 and changed.exists():
        raise Refused(_at_once())


def _at_once() -> str:
    return _("It was changed while it was being imported. Import the file again to finish it.")


def _add(chat: Chat, step: dict[int, Message], read: document.Chat, spots: dict[int, Spot]) -> None:
    parents = {at: read.messages[at].parent for at in step}
    # If the person has carried the chat on here, their branch stays on show.
    stays = bool(chat.leaf and not chat.leaf.external_id)
    if chat.leaf:
        _graft(chat, step, parents, spots)
    else:
        order: dict[int | None, int] = {at: number for number, at in enumerate(step)}
        tree.plant(chat, [*step.values()], [order.get(parent) for parent in parents.values()])
    for at, message in step.items():
        spots[at] = Spot(message.pk, message.segment, message.depth, erased=False)
        chat.updated_at = max(chat.updated_at, message.created_at)
    if step:
        if not stays:
            shown = read.current if read.current in spots else max(step)
            chat.leaf_id = spots[shown].pk
        _show_to_end(chat)


def _graft(
    chat: Chat, step: dict[int, Message], parents: dict[int, int | None], spots: dict[int, Spot]
) -> None:
    """As `tree.plant`, under messages that are stored already."""
    below: dict[int | None, Place] = {None: Place(0, 0)}
    below |= {at: spots[at].below for at in parents.values() if at is not None and at in spots}
    near = chat.messages.filter(depth__in={place.depth for place in below.values()})
    taken = set(near.values_list("segment", "depth"))
    for at, message in step.items():
        segment, depth = below[parents[at]]
        if (segment, depth) in taken:
            chat.forks.append([segment, depth])
            segment = len(chat.forks)
        message.chat, message.revision = chat, chat.revision
        message.segment, message.depth = segment, depth
        taken.add((segment, depth))
        below[at] = Place(segment, depth + 1)
    Message.objects.bulk_create(step.values())
    signals.planted.send(Chat, chat=chat)


def _show_to_end(chat: Chat) -> None:
    """A message that is sent goes under the leaf, which must therefore have nothing under it."""
    assert chat.leaf
    chat.switched_at = chat.revision
    if chat.messages.filter(segment=chat.leaf.segment, depth=chat.leaf.depth + 1).exists():
        tree.switch_to(chat, chat.leaf)
