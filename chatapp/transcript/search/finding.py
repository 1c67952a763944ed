"""One page of what a query finds, newest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.db.models import Q

from chatapp.transcript.models import Chat, Message
from chatapp.transcript.search import fulltext, index, terms
from chatapp.transcript.search.models import SearchEntry
from chatapp.transcript.search.snippets import Highlighter, Snippet

PAGE = 20
MAX_QUERY = 300
NEWEST = 2**63 - 1


@dataclass(frozen=True)
class Hit:
    message: Message
    snippet: Snippet

    @property
    def url(self) -> str:
        return f"{self.message.get_absolute_url()}&{urlencode({'q': self.snippet.words})}"


@dataclass(frozen=True)
class Results:
    #: Chats whose titles match. Only the first page has them.
    titled: Sequence[tuple[Chat, Snippet]] = ()
    hits: Sequence[Hit] = ()
    #: The `before` of the next page.
    more: int | None = None


def find(owner: User, query: str, *, before: int | None = None) -> Results:
    """The messages and titles that hold every word of the query."""
    if not (wanted := terms.wanted(query[:MAX_QUERY])):
        return Results()
    index.catch_up(owner)
    ids = fulltext.matching(owner.pk, wanted, before=before or NEWEST, limit=PAGE + 1)
    highlighter = Highlighter(wanted)
    titled = [] if before else _titled(owner, wanted)
    return Results(
        titled=[(chat, highlighter.snippet(chat.title)) for chat in titled],
        hits=_hits(owner, ids[:PAGE], highlighter),
        more=ids[PAGE - 1] if len(ids) > PAGE else None,
    )


def _titled(owner: User, wanted: Sequence[terms.Wanted]) -> list[Chat]:
    chats = owner.chats.only("owner", "title", "archived", "updated_at")
    for one in wanted:
        ways = [f" {term} " for term in one.whole] + [f" {one.start}"] * bool(one.start)
        met = (("searched__title_terms__contains", way) for way in ways)
        chats = chats.filter(Q(*met, _connector=Q.OR))
    return list(chats.order_by("-updated_at")[:PAGE])


def _hits(owner: User, ids: Sequence[int], highlighter: Highlighter) -> list[Hit]:
    # A long message may match in several pieces. It is shown once, at the earliest.
    entries = SearchEntry.objects.filter(pk__in=ids).order_by("-pk")
    piece_of = dict(entries.values_list("message_id", "piece"))
    shown = ("role", "content", "created_at", "chat__title", "chat__archived", "chat__owner")
    messages = Message.objects.select_related("chat").only(*shown).in_bulk(piece_of)
    return [
        Hit(message, highlighter.snippet(text, is_markdown=message.role == Message.Role.ASSISTANT))
        for pk, piece in piece_of.items()
        if (message := messages.get(pk)) and message.chat.owner_id == owner.pk
        for text in index.pieces(message)[piece : piece + 1]
    ]
