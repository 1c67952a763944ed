"""Chats: the list, one chat's timeline, and tracing a phrase through it."""

from dataclasses import fields
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from unfold.decorators import display

from chatapp.memory import contexts
from chatapp.memory.models import Attempt, Memory
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat
from chatapp.tuning.admin.inspecting import charts, repairs, words
from chatapp.tuning.admin.inspecting.base import InspectingAdmin, ShortPaginator
from chatapp.tuning.inspection import timeline, troubles
from chatapp.tuning.inspection.measures import turn
from chatapp.tuning.inspection.tracing import Trace
from compaction.manifest import Sizes

_FAILURES_SHOWN = 5


class TroubleFilter(admin.SimpleListFilter):
    title = "trouble"
    parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("breaker", "Breaker open"), ("failing", "Failing"), ("crowded", "Crowded")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Chat]) -> QuerySet[Chat]:
        match self.value():
            case "breaker":
                found = islice(troubles.open_breakers(Memory.objects.all()), ShortPaginator.MOST)
                return queryset.filter(pk__in=list(found))
            case "failing":
                return queryset.filter(memory__failures_in_a_row__gt=0)
            case "crowded":
                return queryset.filter(memory__crowded=True)
        return queryset


class TraceForm(forms.Form):
    turn = forms.IntegerField(label="Reply at turn", min_value=1, max_value=10**8)
    phrase = forms.CharField(label="Words", max_length=500, required=False)


@admin.register(Chat)
class ChatAdmin(InspectingAdmin):
    list_display = ["__str__", "title", "owner", "turns", "tidies", "state", "last_message"]
    word_columns = word_fields = ["title"]
    list_filter = [TroubleFilter, "is_example", "updated_at"]
    ordering = ["-updated_at"]
    actions = ["reset_breaker"]
    chat_field, owner_field = "pk", "owner"
    page_template = "chat.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Chat]:
        return super().get_queryset(request).prefetch_related("owner", "memory", "leaf")

    def get_urls(self) -> list[URLPattern]:
        trace = self.admin_site.admin_view(self.trace)
        return [
            path("<object_id>/trace/", trace, name="transcript_chat_trace"),
            *super().get_urls(),
        ]

    def whose(self, obj: Chat) -> words.Whose:
        return obj.owner_id, obj.pk

    @admin.display
    def turns(self, chat: Chat) -> str:
        return f"{turn(chat.leaf.depth) if chat.leaf else 0:,}"

    @admin.display
    def tidies(self, chat: Chat) -> int:
        return _memory(chat).tidies

    @admin.display
    def last_message(self, chat: Chat) -> Any:
        return chat.updated_at

    @display(label={"breaker open": "danger", "failing": "danger", "crowded": "warning"})
    def state(self, chat: Chat) -> str | None:
        memory = _memory(chat)
        if memory.failures_in_a_row:
            return "breaker open" if _breaker_open(chat) else "failing"
        return "crowded" if memory.crowded else "example" if chat.is_example else None

    @admin.action(description="Reset the breaker", permissions=["repair"])
    def reset_breaker(self, request: HttpRequest, chats: QuerySet[Chat]) -> None:
        repairs.reset_breakers(request, chats.values_list("pk", flat=True))

    def page_context(self, request: HttpRequest, obj: Chat) -> dict[str, Any]:
        branch = _branch(request, obj)
        newest_first = range(turn(branch.depth), 0, -1)
        page = Paginator(newest_first, timeline.TURNS_A_PAGE).get_page(request.GET.get("page"))
        turns = timeline.turns(branch, page[-1], page[0]) if page else []
        failures = obj.attempts.filter(result=Attempt.Result.FAILED).defer("calls", "refusals")
        return {
            "branch": branch,
            "page": page,
            "turns": turns,
            "parts": [part.name for part in fields(Sizes)],
            "chart": charts.timeline(turns),
            "memory": _memory(obj),
            "policy": turns[-1].manifest.policy if turns else None,
            "breaker_open": _breaker_open(obj),
            "failures": failures.order_by("-pk")[:_FAILURES_SHOWN],
            "segments": range(len(obj.forks) + 1),
            "form": TraceForm(initial={"turn": turns[-1].number if turns else 1}),
        }

    def trace(self, request: HttpRequest, object_id: str) -> TemplateResponse:
        """One reply and what it was sent. The phrase is posted, to keep it out of access logs."""
        chat = self.open(request, object_id)
        if not words.allowed(request):
            raise PermissionDenied
        branch = _branch(request, chat)
        form = TraceForm(request.POST or {"turn": request.GET.get("turn", turn(branch.depth))})
        context: dict[str, Any] = {"form": form, "branch": branch}
        if not form.is_valid():
            return self.page(request, chat, "trace.html", "Trace", context)
        number, phrase = form.cleaned_data["turn"], form.cleaned_data["phrase"]
        if manifest := timeline.reply_at(branch, number):
            context |= {
                "manifest": manifest,
                "question": chat.parent_of(manifest.reply),
                "sections": contexts.sections(manifest),
                "trace": Trace(manifest, phrase) if phrase else None,
            }
        else:
            form.add_error("turn", f"No request was recorded at turn {number} of this branch.")
        return self.page(request, chat, "trace.html", f"Trace at turn {number}", context)


def _memory(chat: Chat) -> Memory:
    return getattr(chat, "memory", None) or Memory()


def _breaker_open(chat: Chat) -> bool:
    return any(troubles.open_breakers(Memory.objects.filter(pk=chat.pk)))


def _branch(request: HttpRequest, chat: Chat) -> Branch:
    """The one that ends in the segment that the address names, or else the one on show."""
    segments = {str(segment): segment for segment in range(len(chat.forks) + 1)}
    wanted = segments.get(request.GET.get("branch", ""))
    if wanted is None:
        return Branch.on_show(chat)
    return Branch(chat, chat.messages.filter(segment=wanted).order_by("depth").last())
