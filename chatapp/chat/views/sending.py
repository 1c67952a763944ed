"""The message box: sending, commands, and Stop."""

from uuid import UUID

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from chatapp.accounts import limits
from chatapp.accounts.refusal import Refused
from chatapp.chat import commands, turns
from chatapp.chat.forms import FocusForm, SendForm, cleaned
from chatapp.chat.views import restarts
from chatapp.chat.views.access import done, own_chat, person
from chatapp.memory import fact_edits, tidying
from chatapp.transcript import attachments
from chatapp.transcript.models import Chat


@require_POST
def send(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    if "new" not in request.POST:
        return _submit(request, own_chat(request, chat_id))
    with transaction.atomic():
        chat, _created = Chat.objects.get_or_create(pk=chat_id, defaults={"owner": person(request)})
        if chat.owner_id != request.user.pk:
            raise Http404
        answer = _submit(request, chat)
    started = render(request, "chat/started.html", {"chat": chat})
    started.write(answer.content)
    return started


def _submit(request: HttpRequest, chat: Chat) -> HttpResponse:
    form = cleaned(SendForm(request.POST))
    if command := commands.parse(form["text"]):
        return _run(request, chat, command)
    limits.check(person(request))
    files = attachments.unsent(person(request), form["attached"])
    if len(files) < len(form["attached"]) and not turns.was_sent(chat, form["client_id"]):
        raise Refused(_("A file is no longer there. Remove it, and attach it again."))
    turns.send(chat, form["text"], form["client_id"], files=files, model=form["model"])
    return done()


def _run(request: HttpRequest, chat: Chat, command: commands.Command) -> HttpResponse:
    match command.name:
        case "remember":
            fact_edits.remember(chat, command.argument)
            return render(request, "chat/toast.html", {"text": _("I will remember that.")})
        case "restart":
            return restarts.dialog(request, chat)
        case _:
            tidying.request(chat, **cleaned(FocusForm({"focus": command.argument})))
            return done()


@require_POST
def stop(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    turns.stop(own_chat(request, chat_id))
    return done()
