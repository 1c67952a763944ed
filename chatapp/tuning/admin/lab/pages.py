"""What the lab's admins share: pages of their own, each behind a permission."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin


class LabAdmin(ModelAdmin):
    def route(
        self, pattern: str, view: Callable[..., HttpResponse], *needs: str, post: bool = False
    ) -> URLPattern:
        guarded = permission_required(needs, raise_exception=True)(view)
        return path(
            pattern,
            self.admin_site.admin_view(require_POST(guarded) if post else guarded),
            name=f"{self.opts.app_label}_{self.opts.model_name}_{view.__name__}",
        )

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/lab/{template}.html", context)
