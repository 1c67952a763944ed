"""Fetching what a URL names. Anything that is not the person's own does not exist."""

from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat, Message


def person(request: HttpRequest) -> User:
    return cast(User, request.user)


def own_chat(request: HttpRequest, chat_id: UUID) -> Chat:
    chat = Chat.find(chat_id)
    if not chat or chat.owner_id != request.user.pk:
        raise Http404
    return chat


def own_message(request: HttpRequest, chat_id: UUID, message_id: int) -> Message:
    messages = Message.objects.select_related("chat").filter(chat__owner=person(request))
    return get_object_or_404(messages, chat=chat_id, pk=message_id)


def standpoint(request: HttpRequest, chat_id: UUID) -> Standpoint:
    chat = own_chat(request, chat_id)
    return Standpoint(chat, chat.leaf)


def done() -> HttpResponse:
    """The change reaches this page, like every other, over its socket."""
    return HttpResponse(status=204)
