"""Uploading attachments, and giving them back to their owner."""

from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_GET, require_POST

from chatapp.accounts.refusal import Refused
from chatapp.chat.views.access import done, person
from chatapp.transcript import attachments


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    if not (sent := request.FILES.get("file")):
        raise Refused(_("Choose a file first."))
    name = sent.name or "file"
    attachments.check_size(name, sent.size or 0)
    attachment = attachments.store(person(request), name, sent.read())
    return render(request, "chat/attached.html", {"file": attachment})


@require_POST
def discard(request: HttpRequest, attachment_id: UUID) -> HttpResponse:
    get_object_or_404(person(request).attachments, pk=attachment_id, chat=None).delete()
    return done()


@require_GET
@cache_control(private=True, max_age=3600)
def download(request: HttpRequest, attachment_id: UUID) -> FileResponse:
    """Always a download, and in a sandbox, so that no upload can act as a page of this site."""
    attachment = get_object_or_404(person(request).attachments.defer("text"), pk=attachment_id)
    return FileResponse(
        attachment.file.open("rb"),
        as_attachment=True,
        filename=attachment.name,
        content_type=attachment.media_type,
        headers={"Content-Security-Policy": "sandbox; default-src 'none'"},
    )
