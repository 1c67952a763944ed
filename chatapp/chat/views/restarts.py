"""Restart keeping facts."""

from uuid import UUID, uuid4

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from chatapp.accounts.refusal import Refused
from chatapp.chat import wording
from chatapp.chat.views.access import own_chat
from chatapp.memory import restart, stored
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat
from compaction import facts
from compaction.memory import Fact


def dialog(request: HttpRequest, chat: Chat) -> HttpResponse:
    """Each box carries its fact, signed: the new chat gets exactly what was shown and ticked."""
    at, signer = Standpoint(chat, chat.leaf), _signer(chat)
    groups: dict[str, list[tuple[Fact, str]]] = {name: [] for name in wording.GROUPS}
    for fact in restart.on_offer(at):
        groups[facts.group(fact.kind)].append((fact, signer.sign_object(stored.dump(fact))))
    context = {
        "chat": chat,
        "groups": [(wording.GROUPS[name], found) for name, found in groups.items() if found],
        "has_summary": bool(at.snapshot.compaction.summary),
        "once": signer.sign(str(uuid4())),
    }
    return render(request, "chat/dialogs/restart.html", context)


@require_http_methods(["GET", "POST"])
def restart_chat(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    chat = own_chat(request, chat_id)
    if request.method == "GET":
        return dialog(request, chat)
    signer = _signer(chat)
    try:
        new_id = UUID(signer.unsign(request.POST.get("once", "")))
        kept = [stored.load(Fact, signer.unsign_object(f)) for f in request.POST.getlist("fact")]
    except signing.BadSignature:
        raise Refused(_("This list is out of date. Close it and open it again.")) from None
    new = restart.restart(
        Standpoint(chat, chat.leaf), new_id, kept, summary="summary" in request.POST
    )
    return HttpResponseClientRedirect(new.get_absolute_url())


def _signer(chat: Chat) -> signing.Signer:
    return signing.Signer(salt=f"restart {chat.pk}")
