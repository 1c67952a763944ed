from typing import cast

from allauth.account import views
from allauth.account.forms import SignupForm
from allauth.account.utils import complete_signup
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from chatapp.accounts import invitations
from chatapp.accounts.models import Invitation

sign_in = views.LoginView.as_view(
    extra_context={"nobody_administers": invitations.nobody_administers}
)


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponseBase:
    if not settings.SENDS_MAIL:
        return render(request, "accounts/no_mail.html")
    return views.password_reset(request)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    if not (invitation := invitations.find(token)):
        return _spent(request)
    form = SignupForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
    return _create_account(request, form, invitation)


def _create_account(request: HttpRequest, form: SignupForm, invitation: Invitation) -> HttpResponse:
    with transaction.atomic():
        user = cast(User, form.save(request))
        if not (used := invitations.use(invitation, user)):
            transaction.set_rollback(True)
    return complete_signup(request, user, "none", "/") if used else _spent(request)


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent.html", status=404)
