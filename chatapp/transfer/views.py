"""Bringing chats in, taking them out, and leaving."""

from collections.abc import Iterator
from uuid import UUID

from allauth.account.forms import ReauthenticateForm
from django.conf import settings
from django.contrib import auth, messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from chatapp.accounts.refusal import Refused
from chatapp.chat.views.access import done, own_chat, person
from chatapp.transfer import archive, downloads, leaving, limits, uploads
from chatapp.transfer.models import Import


@require_http_methods(["GET", "POST"])
@never_cache
def transfer(request: HttpRequest) -> HttpResponse:
    """The body of a POST is the export itself, so that it can go straight to disk."""
    if request.method == "GET":
        limit = {"max_bytes": limits.FILE, "too_large": archive.too_large()}
        return render(request, "transfer/page.html", _imports(request) | limit)
    if request.content_type != "application/octet-stream":
        raise Refused(_("Choose a file first."))
    size = int(request.headers.get("Content-Length") or 0)
    uploads.receive(person(request), request.GET.get("name", ""), request, size)
    return done()


@require_GET
@never_cache
def imports(request: HttpRequest) -> HttpResponse:
    shown = _imports(request)
    response = render(request, "transfer/progress.html", shown)
    return response if shown["is_busy"] else trigger_client_event(response, "chats-changed")


@require_POST
def dismiss(request: HttpRequest, import_id: int) -> HttpResponse:
    get_object_or_404(person(request).imports, pk=import_id).delete()
    return trigger_client_event(done(), "imports-changed")


def _imports(request: HttpRequest) -> dict[str, object]:
    found = list(person(request).imports.order_by("-pk"))
    return {"imports": found, "is_busy": any(one.status != Import.Status.ENDED for one in found)}


@require_GET
@never_cache
def export_chat(request: HttpRequest, chat_id: UUID, form: str) -> StreamingHttpResponse:
    chat = own_chat(request, chat_id)
    if form not in downloads.MEDIA_TYPES:
        raise Http404
    name = f"{downloads.name(chat)}.{form}"
    return _download(downloads.one_chat(chat, form), name, downloads.MEDIA_TYPES[form])


@require_GET
@never_cache
def export_everything(request: HttpRequest) -> StreamingHttpResponse:
    name = f"tidychat-{timezone.localdate()}.zip"
    return _download(downloads.everything(person(request)), name, "application/zip")


def _download(chunks: Iterator[bytes], name: str, media_type: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return StreamingHttpResponse(chunks, media_type, headers={"Content-Disposition": disposition})


@require_http_methods(["GET", "POST"])
def delete_account(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "transfer/delete_account.html")
    form = ReauthenticateForm(request.POST, user=request.user)
    if not form.is_valid():
        raise Refused(form.errors["password"][0])
    leaving.leave(person(request))
    auth.logout(request)
    messages.success(request, _("Your account has been deleted."))
    return HttpResponseClientRedirect(settings.LOGIN_URL)
