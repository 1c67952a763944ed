"""The chat page, and more of its transcript."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from chatapp.chat import commands, forms, timeline, updates
from chatapp.chat.views.access import own_chat, own_message, person, standpoint
from chatapp.llm import catalog
from chatapp.memory import policies
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript import attachments, tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat


@require_GET
@never_cache
def new_chat(request: HttpRequest) -> HttpResponse:
    """Nothing is stored until the first message, which brings this id back."""
    chat = Chat(owner=person(request))
    return render(request, "chat/page.html", _composer(chat) | {"chat": chat, "is_new": True})


@require_GET
@never_cache
def chat(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    """`?at=` opens it at a message, and `&fact=` or `&q=` marks some words there."""
    target, chat = None, own_chat(request, chat_id)
    if "at" in request.GET:
        target = own_message(request, chat_id, _number(request, "at"))
        if not Branch.on_show(chat).holds(target.segment, target.depth):
            with tree.editing(chat_id) as chat:
                tree.switch_to(chat, target)
    at = Standpoint(chat, chat.leaf)
    page = timeline.around(at, target.depth, whole=target.pk) if target else timeline.opening(at)
    shown = {"page": page, "target": target, "quote": _quote(request, chat)}
    return render(request, "chat/page.html", _composer(chat) | updates.state(at) | shown)


@require_GET
def transcript(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    """The page of messages `before`, `after` or `around` a depth, or else the newest."""
    at = standpoint(request, chat_id)
    if "before" in request.GET:
        last = _number(request, "before") - 1
        page, side = timeline.page(at, last - timeline.PAGE + 1, last), "older"
    elif "after" in request.GET:
        first = _number(request, "after") + 1
        page, side = timeline.page(at, first, first + timeline.PAGE - 1), "newer"
    elif "around" in request.GET:
        page, side = timeline.around(at, _number(request, "around")), ""
    else:
        page, side = timeline.newest(at), ""
    response = render(
        request, "chat/transcript.html", {"chat": at.chat, "page": page, "side": side}
    )
    response["Chat-Revision"] = at.chat.revision
    return response


def _number(request: HttpRequest, name: str) -> int:
    text = request.GET[name]
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise Http404
    return int(text)


def _quote(request: HttpRequest, chat: Chat) -> str:
    if "fact" not in request.GET:
        return request.GET.get("q", "")
    quotes = chat.facts.filter(pk=_number(request, "fact")).values_list("quote", flat=True)
    return quotes.first() or ""


def _composer(chat: Chat) -> dict[str, object]:
    choices = catalog.choices()
    default = policies.for_user(chat.owner_id).value.chat_model or choices[0]
    return {
        "is_trial": catalog.is_trial(),
        "models": list(dict.fromkeys([default, *choices])),
        "model": chat.model if chat.model in choices else default,
        "commands": commands.COMMANDS,
        "max_characters": forms.MAX_MESSAGE_CHARACTERS,
        "max_file_bytes": attachments.MAX_BYTES,
    }
