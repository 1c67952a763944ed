"""A chat's memory as seen from one message: all that the engine is given, read when needed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils.functional import cached_property

from chatapp.accounts.models import Profile
from chatapp.llm import catalog, embedding
from chatapp.memory import compactions, facts, index, policies
from chatapp.memory.models import Compaction, Fact, Forgotten, Memory, Policy
from chatapp.prepared import first, prepared
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message, Place, Placed
from compaction import memory, messages, policy, recall, redaction
from compaction.inputs import Model, Setup, Snapshot

_TAIL_PAGE = 256
#: No message is taken to cost more than this while the tail is read, as it may be masked.
_MASKED_TOKENS = 60


@dataclass(frozen=True)
class StoredHistory:
    branch: Branch
    index_version: int

    def between(self, first: int, last: int) -> Sequence[messages.Message]:
        return self.branch.values_between(first, last)

    def get(self, ids: Iterable[int]) -> Mapping[int, messages.Message]:
        return {message.id: message for message in self.branch.values(ids)}

    def index(self) -> recall.Index:
        return index.of(self.branch, self.index_version)


class Standpoint:
    def __init__(self, chat: Chat, end: Placed | Place | None) -> None:
        self.chat = chat
        self.branch = Branch(chat, end)
        # Read first, so that whatever changes after it also changes the revision.
        self.memory = first(_memory(chat.pk)) or Memory(chat_id=chat.pk)
        self.history = StoredHistory(self.branch, self.memory.index_version)

    @classmethod
    def on_show(cls, chat_id: UUID | str) -> Standpoint | None:
        """From the last message on show that is finished. None if the chat has been deleted."""
        chat = Chat.find(UUID(str(chat_id)))
        return cls.settled(chat) if chat else None

    @classmethod
    def settled(cls, chat: Chat) -> Standpoint:
        open_replies = Branch.on_show(chat).keep(chat.open_replies)
        return cls(chat, chat.place_above(open_replies[0]) if open_replies else chat.leaf)

    @cached_property
    def open_replies(self) -> list[Message]:
        return self.branch.keep(self.chat.open_replies)

    @cached_property
    def policy(self) -> Policy:
        return policies.for_user(self.chat.owner_id)

    @cached_property
    def setup(self) -> Setup:
        """With no summariser, and with the embedder only if that costs no wait."""
        model = catalog.model(self.chat.model or self.policy.value.chat_model)
        ratio = self.memory.token_ratios.get(model.name) or catalog.first_token_ratio(model)
        return Setup(for_model(self.policy, model), model, ratio, embedding.if_loaded())

    @cached_property
    def compaction(self) -> Compaction | None:
        return compactions.current(self.branch)

    @cached_property
    def fact_events(self) -> Sequence[Fact]:
        return facts.events(self.chat)

    @cached_property
    def forgotten(self) -> list[Fact]:
        """Every version, on every branch, of the facts that the person asked to forget."""
        keys = self._forgotten_at
        return [fact for fact in self.fact_events if fact.key in keys and not fact.retired]

    @cached_property
    def _forgotten_at(self) -> dict[str, datetime]:
        return dict(_forgettings(self.chat.pk)) if self.fact_events else {}

    @cached_property
    def facts(self) -> dict[str, Fact]:
        forgotten = {fact.key for fact in self.forgotten}
        active = facts.active(self.fact_events, self.branch)
        return {key: fact for key, fact in active.items() if key not in forgotten}

    @cached_property
    def pins(self) -> list[Message]:
        return sorted(self.branch.keep(_pinned(self.chat.pk)), key=lambda message: message.pk)

    @cached_property
    def prompt_layers(self) -> tuple[str, str, str]:
        """The operator's, the person's and this chat's."""
        own = first(_profile(self.chat.owner_id)) or Profile()
        return self.policy.value.pinned_prompt, own.instructions, self.chat.instructions

    @cached_property
    def snapshot(self) -> Snapshot:
        compaction = remembered(self.compaction, self.forgotten)
        tail = self._tail(compaction.verbatim_from)
        return Snapshot(
            tail=tail,
            history=self.history,
            compaction=compaction,
            pinned_prompt="\n\n".join(filter(None, map(str.strip, self.prompt_layers))),
            opening=opening(self.history, tail),
            facts=tuple(fact.version for fact in self.facts.values()),
            pins=tuple(message.value for message in self.pins),
            forgotten=tuple(fact.version for fact in self.forgotten),
            forgotten_at=max(self._forgotten_at.values(), default=None),
            reminders=tuple(self.memory.reminders),
        )

    def _tail(self, start: int) -> tuple[messages.Message, ...]:
        """From the newest message back, until it is more than a request could carry."""
        tail: list[messages.Message] = []
        room, last = self.setup.policy.budget, self.branch.depth
        while last >= start and room > 0:
            page = self.history.between(max(start, last - _TAIL_PAGE + 1), last)
            tail[:0] = page
            room -= sum(min(message.tokens, _MASKED_TOKENS) + 1 for message in page)
            last -= _TAIL_PAGE
        return tuple(tail)


@prepared
def _memory(chat_id: UUID) -> QuerySet[Memory]:
    return Memory.objects.filter(pk=chat_id)


@prepared
def _forgettings(chat_id: UUID) -> QuerySet[Forgotten, tuple[str, datetime]]:
    return Forgotten.objects.filter(chat=chat_id).values_list("key", "created_at")


@prepared
def _pinned(chat_id: UUID) -> QuerySet[Message]:
    return Message.objects.filter(chat=chat_id, pinned=True)


@prepared
def _profile(user_id: int) -> QuerySet[Profile]:
    return Profile.objects.filter(pk=user_id)


def for_model(stored: Policy, model: Model) -> policy.Policy:
    if model.name != settings.LOCAL_MODEL:
        return stored.value
    return stored.value.model_copy(
        update={"budget": min(stored.value.budget, catalog.TRIAL_BUDGET)}
    )


def remembered(compaction: Compaction | None, forgotten: Sequence[Fact]) -> memory.Compaction:
    """The compaction without the summary lines that cite a forgotten fact's message."""
    if not compaction:
        return memory.Compaction()
    lines = redaction.remembered(compaction.value.summary, [fact.version for fact in forgotten])
    return replace(compaction.value, summary=lines)


def opening(history: StoredHistory, tail: Sequence[messages.Message]) -> messages.Message | None:
    start = tail[:2] if tail and tail[0].depth == 0 else history.between(0, 1)
    return next((message for message in start if message.role == "user"), None)
