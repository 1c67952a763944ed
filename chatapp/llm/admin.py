from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from chatapp.llm.models import Price, Spend


@admin.register(Price)
class PriceAdmin(ModelAdmin):
    list_display = ["model", "input", "output", "cache_read", "cache_write", "long_context_above"]


@admin.register(Spend)
class SpendAdmin(ModelAdmin):
    """The ledger is a record, and quotas rest on it: it can only be read."""

    list_display = [
        "created_at",
        "user",
        "purpose",
        "model",
        "input_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "output_tokens",
        "cost",
    ]
    list_filter = ["purpose", "created_at"]
    list_select_related = ["user"]
    search_fields = ["=user__username", "=model"]
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Spend | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Spend | None = None) -> bool:
        return False
