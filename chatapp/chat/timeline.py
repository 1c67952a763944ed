"""The messages and markers of the branch on show, a page at a time or as they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils.functional import cached_property
from django.utils.safestring import SafeString

from chatapp.chat import actions, markdown, wording
from chatapp.chat.markers import Marker
from chatapp.memory.models import Compaction, Fact, Manifest
from chatapp.memory.standpoint import Standpoint
from chatapp.prepared import prepared
from chatapp.transcript.models import Message
from compaction.messages import File, ToolUse

PAGE = 30
#: A longer chat opens with about two screens. The page fetches more before they are reached.
FIRST_PAGE = 10
#: A longer message from a person shows its start, and a link to the rest.
SHOWN_CHARACTERS = 6000


@dataclass(frozen=True)
class Entry:
    message: Message
    at: Standpoint
    manifest: Manifest | None
    whole: bool

    template = "chat/message.html"

    @property
    def order(self) -> tuple[int, int]:
        return self.message.depth, 0

    @cached_property
    def text(self) -> str:
        return self.message.value.text

    @property
    def html(self) -> SafeString:
        return markdown.render(self.text)

    @property
    def excerpt(self) -> str:
        return self.text if self.whole else self.text[:SHOWN_CHARACTERS]

    @property
    def is_shortened(self) -> bool:
        return len(self.excerpt) < len(self.text)

    @property
    def activity(self) -> str:
        return wording.activity(self.message.activity)

    @property
    def files(self) -> list[File]:
        return [part for part in self.message.value.parts if isinstance(part, File)]

    @property
    def tool_uses(self) -> list[ToolUse]:
        return [part for part in self.message.value.parts if isinstance(part, ToolUse)]

    @property
    def recalled(self) -> list[int]:
        return self.manifest.recalled if self.manifest else []

    @property
    def unread(self) -> list[str]:
        """The names of the question's files that this reply's model could not take."""
        if not self.manifest or not self.manifest.unread:
            return []
        files = self.at.chat.attachments.filter(pk__in=self.manifest.unread)
        return list(files.values_list("name", flat=True))

    @property
    def actions(self) -> list[actions.Action]:
        return list(actions.for_message(self.message, has_manifest=bool(self.manifest)))

    @cached_property
    def versions(self) -> tuple[int, int]:
        """Which version this is, counting from 1, and how many there are."""
        segments = self.at.chat.versions(self.message)
        return segments.index(self.message.segment) + 1, len(segments)


@dataclass(frozen=True)
class Page:
    items: Sequence[Entry | Marker]
    first: int
    last: int
    has_newer: bool
    at: Standpoint

    @property
    def inherited(self) -> list[Fact]:
        """What a restarted chat began with, less what has been forgotten since."""
        forgotten = {fact.key for fact in self.at.forgotten}
        brought = {fact.key: fact for fact in self.at.fact_events if fact.inherited}
        return [fact for key, fact in brought.items() if key not in forgotten]


def page(at: Standpoint, first: int, last: int, *, whole: int | None = None) -> Page:
    """The message with the id `whole` is shown however long it is."""
    first, last = max(first, 0), min(last, at.branch.depth)
    shown = at.chat.compactions.exclude(state=Compaction.State.REPLACED)
    # Markers above the first message, and past the end of a shorter branch, go on the end pages.
    if first > 0:
        shown = shown.filter(shown_after__gte=first)
    if last < at.branch.depth:
        shown = shown.filter(shown_after__lte=last)
    items: list[Entry | Marker] = [*_entries(at, at.branch.between(first, last), whole)]
    items += _markers(at, shown)
    return Page(sorted(items, key=lambda item: item.order), first, last, last < at.branch.depth, at)


def newest(at: Standpoint) -> Page:
    return page(at, at.branch.depth - PAGE + 1, at.branch.depth)


def opening(at: Standpoint) -> Page:
    depth = at.branch.depth
    return page(at, 0 if depth < PAGE else depth - FIRST_PAGE + 1, depth)


def around(at: Standpoint, depth: int, *, whole: int | None = None) -> Page:
    return page(at, depth - PAGE // 2, depth + PAGE // 2, whole=whole)


def changed_since(at: Standpoint, revision: int, first: int) -> list[Entry | Marker] | None:
    """From depth `first` on. None when the page had better start again from the newest."""
    if at.chat.switched_at > revision:
        return None
    messages = _changed(at.chat.pk, revision)
    if len(messages) > PAGE:
        return None
    items: list[Entry | Marker] = [*_entries(at, at.branch.keep(messages))]
    if at.memory.changed_at > revision:
        items += _markers(
            at, at.chat.compactions.filter(revision__gt=revision, shown_after__gte=first - 1)
        )
    return sorted(items, key=lambda item: item.order)


@prepared
def _changed(chat_id: UUID, revision: int) -> QuerySet[Message]:
    return Message.objects.filter(chat=chat_id, revision__gt=revision)[: PAGE + 1]


def _entries(at: Standpoint, messages: Sequence[Message], whole: int | None = None) -> list[Entry]:
    ended = [m.pk for m in messages if m.role == Message.Role.ASSISTANT and not m.unfinished]
    manifests = Manifest.objects.only("content", "unread").in_bulk(ended) if ended else {}
    return [Entry(m, at, manifests.get(m.pk), whole=m.pk == whole) for m in messages]


def _markers(at: Standpoint, compactions: QuerySet[Compaction]) -> list[Marker]:
    found = compactions.filter(depth__lte=at.branch.depth).select_related("parent")
    return [Marker(compaction, at) for compaction in at.branch.keep(found)]
