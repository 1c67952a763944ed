from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from chatapp.memory.models import Fact
from chatapp.tuning.admin.inspecting import words
from chatapp.tuning.admin.inspecting.base import InspectingAdmin
from chatapp.tuning.templatetags import figures


@admin.register(Fact)
class FactAdmin(InspectingAdmin):
    list_display = ["__str__", "says", "kind", "owner", "chat", "author", "retired", "created_at"]
    word_columns = ["says"]
    word_fields = ["subject", "value"]
    list_filter = ["retired", "pinned", "inherited", "created_at"]
    owner_field = "owner"
    page_template = "fact.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Fact]:
        return super().get_queryset(request).prefetch_related("owner", "chat")

    def whose(self, obj: Fact) -> words.Whose:
        return obj.owner_id, obj.chat_id

    @admin.display
    def says(self, fact: Fact) -> str:
        return Truncator(figures.said(fact)).chars(80)

    def page_context(self, request: HttpRequest, obj: Fact) -> dict[str, Any]:
        versions = Fact.objects.filter(owner=obj.owner_id, chat=obj.chat_id, key=obj.key)
        return {
            "versions": versions.order_by("-pk"),
            "forgotten": obj.chat and obj.chat.forgotten.filter(key=obj.key).exists(),
        }
