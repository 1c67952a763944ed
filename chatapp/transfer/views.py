"""Bringing chats in, taking them out, and leaving."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET


@require_GET
def transfer(request: HttpRequest) -> HttpResponse:
    return render(request, "transfer/page.html")


@require_GET
def export_chat(request: HttpRequest, chat_id: UUID, form: str) -> HttpResponse:
    raise Http404
