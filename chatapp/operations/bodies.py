"""How large a request's body may be."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

#: A body up to this size is read before it gets a thread. A larger one needs an account.
SMALL = 256 * 1024


class LimitMiddleware(MiddlewareMixin):
    """It must come before the CSRF check, which reads the whole body."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if size <= SMALL:
            return None
        if not request.user.is_authenticated:
            return _refuse(401, _("Sign in first."))
        name = request.resolver_match.view_name if request.resolver_match else ""
        limit = settings.LARGE_UPLOADS.get(name, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        if size <= limit:
            return None
        words = _("That is larger than the limit of %(limit)s.") % {"limit": filesizeformat(limit)}
        return _refuse(413, words)


def _refuse(status: int, words: str) -> HttpResponse:
    return HttpResponse(words, status=status, content_type="text/plain; charset=utf-8")
