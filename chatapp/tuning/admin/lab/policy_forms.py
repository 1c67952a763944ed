"""The forms that edit and import a policy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from pydantic import ValidationError
from unfold.widgets import UnfoldAdminFileFieldWidget

from chatapp.accounts.refusal import Refused
from chatapp.memory.models import Policy
from chatapp.tuning.admin.lab import fields
from chatapp.tuning.lab import policy_file, thresholds, versions
from compaction import policy


@dataclass(frozen=True)
class Row:
    field: forms.BoundField
    #: In words, if the field has another value.
    default: str

    @property
    def wide(self) -> bool:
        return isinstance(self.field.field.widget, forms.Textarea)


@dataclass(frozen=True)
class Section:
    heading: str
    rows: list[Row]

    @property
    def changed(self) -> int:
        return sum(bool(row.default) for row in self.rows)

    @property
    def faulty(self) -> bool:
        return any(row.field.errors for row in self.rows)


class SettingsForm(forms.Form):
    """Once it is valid, `value` is the policy."""

    value: policy.Policy

    def __init__(self, data: Any = None, *, start: policy.Policy, **initial: Any) -> None:
        super().__init__(data, initial=start.model_dump(mode="json") | initial)
        self.start = start
        self.fields |= {name: fields.form_field(name) for name in policy.Policy.model_fields}

    def clean(self) -> None:
        if self.errors:
            return
        chosen = {name: self.cleaned_data[name] for name in policy.Policy.model_fields}
        try:
            policy.Policy.model_validate(chosen)
            self.value = thresholds.workable(chosen)
        except ValidationError as error:
            for fault in error.errors():
                field = str(fault["loc"][0]) if fault["loc"] else None
                self.add_error(field, fault["msg"].removeprefix("Value error, "))
        except Refused as refusal:
            self.add_error(None, str(refusal))

    def sections(self) -> Iterator[Section]:
        defaults = {
            found.field: fields.shown(found.before) or "empty"
            for found in versions.differences(policy.Policy(), self.start)
        }
        for heading, names in fields.groups():
            yield Section(heading, [Row(self[name], defaults.get(name, "")) for name in names])


class VersionForm(SettingsForm):
    """The next version of a policy."""

    note = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": "What changed, and why", "aria-label": "Note"}),
    )
    #: The version that was in force when the page was opened.
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False)


class NewPolicyForm(VersionForm):
    name = forms.CharField(max_length=60, help_text="No one gets it until it is assigned.")

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Policy.objects.filter(name=name).exists():
            raise forms.ValidationError("There is a policy of this name. Edit it, or pick another.")
        return name


class ImportForm(forms.Form):
    file = forms.FileField(
        widget=UnfoldAdminFileFieldWidget,
        label="Policy file",
        help_text="A JSON file from Export. You can look it over before it is saved.",
    )

    def clean_file(self) -> policy_file.PolicyFile:
        try:
            return policy_file.load(self.cleaned_data["file"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
