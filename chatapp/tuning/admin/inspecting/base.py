"""What the inspecting pages share: they change nothing, count nothing whole, and guard words."""

import re
from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.functional import cached_property
from unfold.admin import ModelAdmin

from chatapp.tuning.admin.inspecting import words

#: In a chat's address, or in its name here, which has only the start.
_CHAT_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=^chat )[0-9a-f]{8}$")


class ShortPaginator(Paginator[Any]):
    """Counts only as far as anyone pages. Filters and the search box reach the rest."""

    MOST = 5_000

    @cached_property
    def count(self) -> int:
        assert isinstance(self.object_list, QuerySet)
        return int(self.object_list.order_by().values("pk")[: self.MOST].count())


class RecordAdmin(ModelAdmin):
    """A list of records that the admin can only read."""

    paginator = ShortPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_before_template: Any = "admin/inspecting/capped.html"
    list_per_page = 50
    list_max_show_all = 0
    list_disable_select_all = True
    # Related rows are fetched for one page. A join would be made before the page is cut.
    list_select_related = ()
    sortable_by = ()
    ordering = ["-pk"]

    #: The paths to a row's chat and to its owner.
    chat_field = "chat__pk"
    owner_field = "chat__owner"
    search_fields = ["pk"]
    search_help_text = "A user name, or a chat's address"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """These go only with their owner's account. Django asks before it deletes one."""
        view = request.resolver_match.url_name if request.resolver_match else None
        deleting_accounts = view in ("auth_user_delete", "auth_user_changelist")
        return deleting_accounts and request.user.has_perm("auth.delete_user")

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django lets an address filter on any column, which would spell out hidden words."""
        offered = [name for name in self.list_filter if isinstance(name, str)]
        own = [getattr(kind, "parameter_name", None) for kind in self.list_filter]
        field, _, test = lookup.partition("__")
        return lookup in own or (field in offered and test in ("exact", "id__exact", "gte", "lt"))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        term = search_term.replace("\0", "").strip()
        if chat_id := _CHAT_ID.search(term.lower()):
            ends = [chat_id[0].replace("-", "").ljust(32, digit) for digit in "0f"]
            return queryset.filter(**{f"{self.chat_field}__range": ends}), False
        return (queryset.filter(self.matching(request, term)) if term else queryset), False

    def matching(self, request: HttpRequest, term: str) -> Q:
        return Q(**{f"{self.owner_field}__username": term})


class InspectingAdmin(RecordAdmin):
    """Records of people's chats. Each opens as a page of its own, in place of a form."""

    page_template: str
    #: The columns that show people's words, and the fields of them that can be searched.
    word_columns: Sequence[str] = ()
    word_fields: Sequence[str] = ()

    def whose(self, obj: Any) -> words.Whose:
        return obj.chat.owner_id, obj.chat_id

    def page_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {}

    def has_repair_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("memory.add_compaction")

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        hidden = () if words.allowed(request) else self.word_columns
        return [column for column in self.list_display if column not in hidden]

    def matching(self, request: HttpRequest, term: str) -> Q:
        found = super().matching(request, term)
        if self.word_fields and words.allowed(request):
            # Even a search that finds nothing tells something of what people wrote.
            words.log(request, f"Search of {self.opts.verbose_name_plural}", [(None, None)])
            for field in self.word_fields:
                found |= Q(**{f"{field}__icontains": term})
        return found

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        listing = (getattr(response, "context_data", None) or {}).get("cl")
        if listing and self.word_columns and words.allowed(request):
            page = f"List of {self.opts.verbose_name_plural}"
            words.log(request, page, map(self.whose, listing.result_list))
        return response

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> TemplateResponse:
        obj = self.open(request, object_id)
        return self.page(
            request, obj, self.page_template, str(obj), self.page_context(request, obj)
        )

    def open(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (obj := self.get_object(request, object_id)):
            raise Http404
        return obj

    def page(
        self, request: HttpRequest, obj: Any, template: str, title: str, context: dict[str, Any]
    ) -> TemplateResponse:
        """A template shows words only inside `{% if words %}`."""
        if reading := words.allowed(request):
            words.log(request, title, [self.whose(obj)])
        request.current_app = self.admin_site.name
        shared = {
            **self.admin_site.each_context(request),
            "title": title,
            "opts": self.opts,
            "original": obj,
            str(self.opts.model_name): obj,
            "words": reading,
            "may_repair": self.has_repair_permission(request),
        }
        return TemplateResponse(request, f"admin/inspecting/{template}", shared | context)
