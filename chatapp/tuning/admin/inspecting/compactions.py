from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.decorators import display

from chatapp.memory.models import Attempt, Compaction
from chatapp.tuning.admin.inspecting.attempts import calls
from chatapp.tuning.admin.inspecting.base import InspectingAdmin
from chatapp.tuning.inspection.changes import Changes
from chatapp.tuning.inspection.measures import turn


@admin.register(Compaction)
class CompactionAdmin(InspectingAdmin):
    list_display = [
        "__str__",
        "chat",
        "after_turn",
        "trigger",
        "tier",
        "tokens",
        "policy",
        "standing",
        "created_at",
    ]
    list_filter = ["trigger", "tier", "state", "policy", "created_at"]
    page_template = "compaction.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Compaction]:
        return super().get_queryset(request).prefetch_related("chat", "policy")

    @admin.display
    def after_turn(self, compaction: Compaction) -> int:
        return turn(compaction.shown_after)

    @admin.display
    def tokens(self, compaction: Compaction) -> str:
        return f"{compaction.value.tokens_before:,} → {compaction.value.tokens_after:,}"

    @display(description="state", label={"standing": "success", "undone": "warning"})
    def standing(self, compaction: Compaction) -> str:
        return compaction.state

    def page_context(self, request: HttpRequest, obj: Compaction) -> dict[str, Any]:
        attempt = Attempt.objects.filter(compaction=obj).first()
        changes = Changes(obj)
        return {
            "attempt": attempt,
            "calls": calls(attempt) if attempt else [],
            "put_away": changes.put_away,
            "lines": changes.lines,
            "facts": changes.facts,
        }
