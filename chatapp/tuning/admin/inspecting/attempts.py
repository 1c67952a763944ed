from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.decorators import display

from chatapp.memory import stored
from chatapp.memory.models import Attempt
from chatapp.tuning.admin.inspecting import repairs
from chatapp.tuning.admin.inspecting.base import InspectingAdmin
from chatapp.tuning.templatetags import figures
from compaction.outcomes import Call


@admin.register(Attempt)
class AttemptAdmin(InspectingAdmin):
    list_display = ["__str__", "chat", "cause", "outcome", "error", "policy", "spent", "created_at"]
    list_filter = ["result", "trigger", "policy", "created_at"]
    actions = ["retry", "reset_breaker"]
    page_template = "attempt.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attempt]:
        attempts = super().get_queryset(request).defer("calls", "refusals")
        return attempts.prefetch_related("chat", "policy")

    @admin.display(description="trigger")
    def cause(self, attempt: Attempt) -> str:
        return attempt.get_trigger_display() or "reading for facts"

    @display(description="result", label={"done": "success", "failed": "danger"})
    def outcome(self, attempt: Attempt) -> str:
        return attempt.result

    @admin.display(description="cost")
    def spent(self, attempt: Attempt) -> str:
        return figures.dollars(attempt.cost)

    @admin.action(description="Retry", permissions=["repair"])
    def retry(self, request: HttpRequest, attempts: QuerySet[Attempt]) -> None:
        repairs.retry(request, attempts)

    @admin.action(description="Reset the breaker", permissions=["repair"])
    def reset_breaker(self, request: HttpRequest, attempts: QuerySet[Attempt]) -> None:
        repairs.reset_breakers(request, attempts.values_list("chat", flat=True))

    def page_context(self, request: HttpRequest, obj: Attempt) -> dict[str, Any]:
        return {"calls": calls(obj)}


def calls(attempt: Attempt) -> list[Call]:
    return [stored.load(Call, call) for call in attempt.calls]
