from typing import Any

import allauth.account.admin  # noqa: F401 (It registers a page that is removed below.)
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from unfold import forms
from unfold.admin import ModelAdmin, TabularInline

from chatapp.accounts import limits
from chatapp.accounts.models import Invitation, Quota

admin.site.unregister([EmailAddress, Group, User])


class QuotaInline(TabularInline):
    model = Quota
    fields = ["dollars"]


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], ModelAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    list_display = ["username", "email", "is_active", "is_staff", "last_login", "spent_today"]
    readonly_fields = ["last_login", "date_joined"]
    inlines = [QuotaInline]

    def spent_today(self, user: User) -> str:
        return "${:.2f} of ${:.2f}".format(*limits.standing(user.pk))

    def save_model(self, request: HttpRequest, user: Any, form: Any, change: bool) -> None:
        super().save_model(request, user, form, change)
        # allauth remembers earlier addresses, and would let them reset the password.
        EmailAddress.objects.filter(user=user).exclude(email__iexact=user.email).delete()


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    inlines = [QuotaInline]


@admin.register(Quota)
class QuotaAdmin(ModelAdmin):
    list_display = ["__str__", "user", "group", "dollars"]
    list_select_related = ["user", "group"]
    autocomplete_fields = ["user", "group"]


@admin.register(Invitation)
class InvitationAdmin(ModelAdmin):
    autocomplete_fields = ["groups"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        return Invitation.objects.filter(first_administrator=False).order_by("-pk")

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        """A link is as good as an account, so only those who may invite can see one."""

        def link(invitation: Invitation) -> str:
            return _link(request, invitation)

        return ["note", "expires_at", *([link] if self.has_add_permission(request) else [])]

    def response_add(self, request: HttpRequest, obj: Invitation, *args: Any) -> HttpResponse:
        self.message_user(request, format_html("Send this link: {}", _link(request, obj)))
        if obj.groups.filter(permissions__isnull=False).exists():
            note = "To use the admin, the account will also need Staff status, under Users."
            self.message_user(request, note, messages.WARNING)
        return super().response_add(request, obj, *args)


def _link(request: HttpRequest, invitation: Invitation) -> str:
    address = request.build_absolute_uri(settings.SITE_URL + invitation.path)
    return format_html('<code class="select-all">{}</code>', address)
