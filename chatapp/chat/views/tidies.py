"""Asking for a tidy, and overruling one."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.chat.forms import FocusForm, cleaned
from chatapp.chat.markers import Marker
from chatapp.chat.views.access import done, own_chat, standpoint
from chatapp.memory import overruling, tidying
from chatapp.memory.changing import changing


@require_POST
def tidy(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    tidying.request(own_chat(request, chat_id))
    return done()


@require_http_methods(["GET", "POST"])
def redo(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    chat = own_chat(request, chat_id)
    if request.method == "GET":
        return render(request, "chat/dialogs/redo.html", {"chat": chat})
    tidying.request(chat, full=True, **cleaned(FocusForm(request.POST)))
    return done()


@require_POST
def undo(request: HttpRequest, chat_id: UUID, compaction_id: int) -> HttpResponse:
    overruling.undo(get_object_or_404(own_chat(request, chat_id).compactions, pk=compaction_id))
    return done()


@require_http_methods(["GET", "POST"])
def edit_summary(request: HttpRequest, chat_id: UUID, compaction_id: int) -> HttpResponse:
    at = standpoint(request, chat_id)
    compaction = get_object_or_404(at.chat.compactions, pk=compaction_id)
    if request.method == "GET":
        context = {"chat": at.chat, "marker": Marker(compaction, at)}
        return render(request, "chat/dialogs/summary.html", context)
    texts = {
        line.id: " ".join(request.POST[f"line-{line.id}"].split())
        for line in compaction.value.summary
        if f"line-{line.id}" in request.POST
    }
    overruling.edit_summary(compaction, texts, request.POST.get("added", ""))
    return done()


@require_POST
def automatic(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    with changing(own_chat(request, chat_id).pk) as memory:
        memory.chat.auto_tidy = "on" in request.GET
    return done()
