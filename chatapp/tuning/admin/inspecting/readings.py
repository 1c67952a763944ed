from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from chatapp.tuning.admin.inspecting.base import RecordAdmin
from chatapp.tuning.models.figures import Reading


@admin.register(Reading)
class ReadingAdmin(RecordAdmin):
    list_display = ["created_at", "reader", "page", "owner", "chat_id"]
    list_display_links = None
    list_filter = ["created_at"]
    chat_field, owner_field = "chat_id", "owner"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reading]:
        return super().get_queryset(request).prefetch_related("owner")

    def matching(self, request: HttpRequest, term: str) -> Q:
        return super().matching(request, term) | Q(reader=term)
