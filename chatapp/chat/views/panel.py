"""The memory panel: the gauge, the pinned prompt and the facts."""

from dataclasses import asdict, dataclass
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import Promise
from django.views.decorators.http import require_GET, require_http_methods

from chatapp.chat import wording
from chatapp.chat.forms import InstructionsForm, cleaned
from chatapp.chat.views.access import done, standpoint
from chatapp.memory import fact_edits
from chatapp.memory.changing import changing
from chatapp.memory.models import Fact
from compaction import context

FACTS_LISTED = 60


@dataclass(frozen=True)
class Band:
    part: str
    name: Promise
    tokens: int
    start: int


@require_GET
def panel(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    at = standpoint(request, chat_id)
    gauge = context.measure(at.snapshot, at.setup)
    facts = list(at.facts.values())
    if "all" not in request.GET:
        facts = [f for f in facts[:-FACTS_LISTED] if f.pinned] + facts[-FACTS_LISTED:]
    forgotten = {fact.key: fact for fact in at.forgotten}
    return render(
        request,
        "chat/panel.html",
        {
            "chat": at.chat,
            "at": at,
            "gauge": gauge,
            "bands": _bands(gauge),
            "kinds": _by_kind(facts),
            "unlisted": len(at.facts) - len(facts),
            "shared": fact_edits.for_all_chats(at.chat.owner_id),
            "forgotten": forgotten.values(),
            "may_tidy_itself": settings.AUTO_TIDY and at.policy.value.auto_tidy,
        },
    )


def _bands(gauge: context.Gauge) -> list[Band]:
    bands, start = [], 0
    for part, tokens in asdict(gauge.sizes).items():
        bands.append(Band(part, wording.PARTS[part], tokens, start))
        start += tokens
    return bands


def _by_kind(facts: list[Fact]) -> list[tuple[str | Promise, list[Fact]]]:
    kinds: dict[str, list[Fact]] = {kind: [] for kind in wording.KINDS}
    for fact in facts:
        kinds.setdefault(fact.kind, []).append(fact)
    return [(wording.kind(kind), found) for kind, found in kinds.items() if found]


@require_http_methods(["GET", "POST"])
def instructions(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    at = standpoint(request, chat_id)
    if request.method == "GET":
        return render(request, "chat/dialogs/instructions.html", {"chat": at.chat, "at": at})
    with changing(chat_id) as memory:
        memory.chat.instructions = cleaned(InstructionsForm(request.POST))["instructions"]
    return done()
