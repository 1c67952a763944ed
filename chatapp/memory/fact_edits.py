"""What a person can do to facts: add, edit, pin, forget, and carry to all their chats."""

from dataclasses import replace

from django.db.models import Max
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.memory import compactions, facts
from chatapp.memory.changing import changing
from chatapp.memory.models import Fact
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat, Message
from chatapp.transcript.parts import storable
from compaction import facts as engine_facts

MAX_LENGTH = 1000


class ChangedElsewhere(Exception):
    def __init__(self, current: Fact) -> None:
        self.current = current


def remember(chat: Chat, text: str) -> Fact:
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise Refused(
            _("Say what to remember, in at most %(limit)d characters.") % {"limit": MAX_LENGTH}
        )
    with changing(chat.pk) as memory:
        known = Standpoint(memory.chat, memory.chat.leaf).facts.values()
        if same := next((fact for fact in known if fact.value == text.strip()), None):
            return same
        fact = facts.row(engine_facts.typed(storable(text)), chat, author="person", as_of=_now())
        fact.save()
        return fact


def edit(chat: Chat, seen: Fact, *, kind: str, subject: str, value: str) -> None:
    """Raises `ChangedElsewhere` rather than cover a version that the person has not seen."""
    with changing(chat.pk) as memory:
        current = _current(memory.chat, seen)
        if (current.subject, current.value) != (seen.subject, seen.value):
            raise ChangedElsewhere(current)
        version = replace(current.version, kind=kind, subject=subject, value=value, quote="")
        place = {"segment": current.segment, "depth": current.depth}
        facts.row(version, chat, author="person", as_of=_now(), **place).save()
        if shared := for_all_chats(chat.owner_id).get(current.key):
            edit_shared(shared, kind=kind, subject=subject, value=value)


def pin(chat: Chat, seen: Fact, *, pinned: bool) -> None:
    with changing(chat.pk) as memory:
        _again(_current(memory.chat, seen), chat=chat, pinned=pinned)


def forget(chat: Chat, fact: Fact) -> None:
    """A fact that was remembered in all chats leaves the others too."""
    with changing(chat.pk, overtakes=True) as memory:
        chat.forgotten.get_or_create(key=fact.key)
        if shared := for_all_chats(chat.owner_id).get(fact.key):
            _again(shared, retired=True)
        compactions.redraw(memory.chat)


def unforget(chat: Chat, fact: Fact) -> None:
    with changing(chat.pk, overtakes=True) as memory:
        chat.forgotten.filter(key=fact.key).delete()
        chat.owner.facts.filter(chat=None, key=fact.key, retired=True).delete()
        compactions.redraw(memory.chat)


def share(chat: Chat, seen: Fact, *, shared: bool) -> None:
    with changing(chat.pk) as memory:
        current = _current(memory.chat, seen)
        if current.chat_id is None:
            _again(current, chat=chat)
        unshare(current)
        if shared:
            # Nothing ties it to this chat, so it outlives it. It is sent like one typed in.
            facts.row(current.version, chat, chat=None).save()


def for_all_chats(owner_id: int) -> dict[str, Fact]:
    events = Fact.objects.filter(owner_id=owner_id, chat=None).order_by("pk")
    latest = {fact.key: fact for fact in events}
    return {key: fact for key, fact in latest.items() if not fact.retired}


def edit_shared(fact: Fact, *, kind: str, subject: str, value: str) -> None:
    _again(fact, kind=kind, subject=subject, value=value, author="person", as_of=_now())


def unshare(fact: Fact) -> None:
    Fact.objects.filter(owner_id=fact.owner_id, chat=None, key=fact.key).delete()


def _current(chat: Chat, seen: Fact) -> Fact:
    """The version that now holds, or if the fact has ended, the one that the person saw."""
    return Standpoint(chat, chat.leaf).facts.get(seen.key, seen)


def _again(fact: Fact, **changes: object) -> None:
    """Store a later version in the same place."""
    copy = Fact.objects.get(pk=fact.pk)
    copy.pk, copy._state.adding = None, True
    for name, value in changes.items():
        setattr(copy, name, value)
    copy.save()


def _now() -> int:
    """What a person does now beats every message so far, and gives way to later ones."""
    return int(Message.objects.aggregate(newest=Max("pk", default=0))["newest"])
