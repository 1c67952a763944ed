"""Who gets which policy."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminSelectWidget

from chatapp.memory.models import Assignment
from chatapp.tuning.lab import versions


def _names() -> list[tuple[str, str]]:
    return list(versions.latest().values_list("name", "name"))


class AssignmentForm(forms.ModelForm[Assignment]):
    policy_name = forms.ChoiceField(
        label="Policy",
        choices=_names,
        widget=UnfoldAdminSelectWidget,
        help_text="They get its latest version, from their next turn.",
    )


@admin.register(Assignment)
class AssignmentAdmin(ModelAdmin):
    form = AssignmentForm
    list_display = ["who", "policy_name"]
    list_select_related = ["group"]

    @display(description="Group")
    def who(self, assignment: Assignment) -> str:
        return str(assignment.group or "Everyone else")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        # The database lets any number of rows have no group.
        Assignment.objects.filter(group=obj.group).exclude(pk=obj.pk).delete()
        obj.save()
