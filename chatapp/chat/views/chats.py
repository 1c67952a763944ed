"""The list of chats, and what can be done to a whole chat."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event
from django_htmx.middleware import HtmxDetails

from chatapp.chat import example, sidebar
from chatapp.chat.forms import TitleForm, cleaned
from chatapp.chat.views.access import done, own_chat, person
from chatapp.transcript import tree


@require_GET
def chat_list(request: HttpRequest) -> HttpResponse:
    start = request.GET.get("start", "")
    listing = sidebar.listing(
        person(request),
        archived="archived" in request.GET,
        start=int(start) if start.isdecimal() and len(start) < 10 else 0,
    )
    return render(request, "chat/list.html" if HtmxDetails(request) else "chat/chats.html", listing)


@require_http_methods(["GET", "POST"])
def options(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    chat = own_chat(request, chat_id)
    if request.method == "GET":
        return render(request, "chat/dialogs/options.html", {"chat": chat})
    return _change(chat_id, title=cleaned(TitleForm(request.POST))["title"], named_by_owner=True)


@require_POST
def pin(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    return _change(own_chat(request, chat_id).pk, pinned="on" in request.GET)


@require_POST
def archive(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    return _change(own_chat(request, chat_id).pk, archived="on" in request.GET)


def _change(chat_id: UUID, **fields: object) -> HttpResponse:
    with tree.editing(chat_id) as chat:
        for name, value in fields.items():
            setattr(chat, name, value)
    return trigger_client_event(done(), "chats-changed")


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    chat = own_chat(request, chat_id)
    if request.method == "GET":
        return render(request, "chat/dialogs/delete_chat.html", {"chat": chat})
    is_open = chat.get_absolute_url() in (HtmxDetails(request).current_url or "")
    chat.delete()
    if is_open:
        return HttpResponseClientRedirect("/")
    return trigger_client_event(done(), "chats-changed")


@require_POST
def open_example(request: HttpRequest) -> HttpResponse:
    return redirect(example.for_person(person(request)))
