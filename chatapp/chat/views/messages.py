"""What can be done to one message."""

from uuid import UUID, uuid4

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from chatapp.accounts import limits
from chatapp.chat import turns, wording
from chatapp.chat.forms import MessageForm, cleaned
from chatapp.chat.views.access import done, own_message, person
from chatapp.memory import contexts, overruling
from chatapp.memory.models import Manifest
from chatapp.transcript import deletion, signals, tree
from chatapp.transcript.models import Message
from compaction.messages import ToolResult


def _own(request: HttpRequest, chat_id: UUID, message_id: int, role: str) -> Message:
    message = own_message(request, chat_id, message_id)
    if message.role != role:
        raise Http404
    return message


@require_GET
def text(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    words = own_message(request, chat_id, message_id).value.text
    return HttpResponse(words, content_type="text/plain; charset=utf-8")


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    message = _own(request, chat_id, message_id, Message.Role.USER)
    if request.method == "GET":
        return render(request, "chat/dialogs/edit.html", {"message": message, "once": uuid4()})
    limits.check(person(request))
    turns.edit(message, **cleaned(MessageForm(request.POST)))
    return done()


@require_POST
def regenerate(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    reply = _own(request, chat_id, message_id, Message.Role.ASSISTANT)
    limits.check(person(request))
    turns.regenerate(reply)
    return done()


@require_POST
def carry_on(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    reply = _own(request, chat_id, message_id, Message.Role.ASSISTANT)
    limits.check(person(request))
    turns.carry_on(reply)
    return done()


@require_POST
def switch(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    """Show the next version of a message, or with `back`, the one before."""
    message = own_message(request, chat_id, message_id)
    with tree.editing(chat_id) as chat:
        segments = chat.versions(message)
        wanted = segments.index(message.segment) + (-1 if "back" in request.POST else 1)
        segment = segments[wanted % len(segments)]
        tree.switch_to(chat, chat.messages.get(depth=message.depth, segment=segment))
    return done()


@require_POST
def pin(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    overruling.pin_message(own_message(request, chat_id, message_id), pinned="on" in request.GET)
    return done()


@require_POST
def rate(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    reply = _own(request, chat_id, message_id, Message.Role.ASSISTANT)
    with tree.editing(chat_id) as chat:
        reply.refresh_from_db(fields=["rating"])
        previous = reply.rating
        reply.rating = {"1": 1, "-1": -1}.get(request.GET.get("to", ""), 0)
        tree.save(chat, reply, "rating")
        signals.rated.send(Message, message=reply, previous=previous)
    return done()


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    message = own_message(request, chat_id, message_id)
    if request.method == "GET":
        return render(request, "chat/dialogs/delete_message.html", {"message": message})
    deletion.delete_message(message)
    return done()


@require_GET
def seen(request: HttpRequest, chat_id: UUID, message_id: int) -> HttpResponse:
    manifest = get_object_or_404(Manifest, reply=own_message(request, chat_id, message_id))
    sections = [
        (part, wording.PARTS[part], role, text) for part, role, text in contexts.sections(manifest)
    ]
    looked_up = [part for part in manifest.reply.value.parts if isinstance(part, ToolResult)]
    context = {
        "manifest": manifest,
        "sections": sections,
        "reply": manifest.reply,
        "looked_up": looked_up,
    }
    return render(request, "chat/dialogs/seen.html", context)
