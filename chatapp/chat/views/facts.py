"""What can be done to one fact, in a chat or across all of a person's chats."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.accounts.models import Profile
from chatapp.chat import wording
from chatapp.chat.forms import FactForm, InstructionsForm, cleaned
from chatapp.chat.views.access import done, own_chat, person
from chatapp.memory import fact_edits
from chatapp.memory.models import Fact
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat
from compaction import facts as engine_facts


def _own(request: HttpRequest, chat_id: UUID, fact_id: int) -> tuple[Chat, Fact]:
    chat = own_chat(request, chat_id)
    return chat, get_object_or_404(chat.owner.facts, Q(chat=chat) | Q(chat=None), pk=fact_id)


@require_POST
def add(request: HttpRequest, chat_id: UUID) -> HttpResponse:
    fact_edits.remember(own_chat(request, chat_id), request.POST.get("text", ""))
    return done()


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, chat_id: UUID, fact_id: int) -> HttpResponse:
    chat, fact = _own(request, chat_id, fact_id)
    if request.method == "GET":
        return _dialog(request, chat, fact, typed=fact)
    typed = cleaned(FactForm(request.POST))
    try:
        fact_edits.edit(chat, fact, **typed)
    except fact_edits.ChangedElsewhere as conflict:
        return _dialog(request, chat, conflict.current, typed=typed, conflict=True)
    return done()


def _dialog(request: HttpRequest, chat: Chat, fact: Fact, **context: object) -> HttpResponse:
    at = Standpoint(chat, chat.leaf)
    versions = [event for event in at.branch.keep(at.fact_events) if event.key == fact.key]
    earlier = {version.value: version for version in versions if version.value != fact.value}
    kinds = dict.fromkeys([*engine_facts.kinds(at.policy.value), fact.kind])
    context |= {
        "chat": chat,
        "fact": fact,
        "earlier": list(earlier.values())[::-1],
        "kinds": [(kind, wording.kind(kind)) for kind in kinds],
    }
    return render(request, "chat/dialogs/fact.html", context)


@require_POST
def pin(request: HttpRequest, chat_id: UUID, fact_id: int) -> HttpResponse:
    fact_edits.pin(*_own(request, chat_id, fact_id), pinned="on" in request.GET)
    return done()


@require_POST
def share(request: HttpRequest, chat_id: UUID, fact_id: int) -> HttpResponse:
    fact_edits.share(*_own(request, chat_id, fact_id), shared="on" in request.GET)
    return done()


@require_POST
def forget(request: HttpRequest, chat_id: UUID, fact_id: int) -> HttpResponse:
    chat, fact = _own(request, chat_id, fact_id)
    fact_edits.forget(chat, fact)
    return render(request, "chat/forgotten.html", {"chat": chat, "fact": fact})


@require_POST
def unforget(request: HttpRequest, chat_id: UUID, fact_id: int) -> HttpResponse:
    fact_edits.unforget(*_own(request, chat_id, fact_id))
    return render(request, "chat/toast.html", {"text": _("I remember it again.")})


@require_http_methods(["GET", "POST"])
def everywhere(request: HttpRequest) -> HttpResponse:
    """The person's own instructions, and the facts that they carry to all their chats."""
    user = person(request)
    profile = Profile.objects.filter(user=user).first() or Profile(user=user)
    form = InstructionsForm(request.POST or None, initial={"instructions": profile.instructions})
    if form.is_valid():
        Profile.objects.update_or_create(user=user, defaults=form.cleaned_data)
        messages.success(request, _("Your instructions are saved."))
        return redirect("everywhere")
    facts = fact_edits.for_all_chats(user.pk).values()
    return render(request, "chat/everywhere.html", {"form": form, "facts": facts})


@require_POST
def change_everywhere(request: HttpRequest, fact_id: int) -> HttpResponse:
    fact = get_object_or_404(person(request).facts, chat=None, pk=fact_id)
    if "remove" in request.POST:
        fact_edits.unshare(fact)
        messages.success(request, _("That fact no longer goes to all your chats."))
    else:
        fact_edits.edit_shared(fact, **cleaned(FactForm(request.POST)))
        messages.success(request, _("The fact is saved."))
    return redirect("everywhere")
