from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from chatapp.accounts.refusal import Refused
from chatapp.llm import catalog
from chatapp.memory import fact_edits
from chatapp.transcript import attachments

MAX_MESSAGE_CHARACTERS = 6_000_000
MAX_INSTRUCTION_CHARACTERS = 4000
MAX_FOCUS_CHARACTERS = 500


def cleaned(form: forms.Form) -> dict[str, Any]:
    """The form's values. Its first error, if any, is refused."""
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        label = form.fields[name].label
        raise Refused(f"{label}: {errors[0]}" if label else errors[0])
    return form.cleaned_data


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        """Browsers send a line break as two characters. A pasted NUL is no reason to refuse."""
        return super().to_python(value and value.replace("\r\n", "\n").replace("\0", ""))


class UUIDsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Any]:
        if len(value or ()) > attachments.MAX_PER_MESSAGE:
            raise forms.ValidationError(
                _("A message can have at most %(limit)d files."),
                params={"limit": attachments.MAX_PER_MESSAGE},
            )
        return [forms.UUIDField().clean(item) for item in value or ()]


class MessageForm(forms.Form):
    client_id = forms.UUIDField()
    text = TextField(
        required=False,
        strip=False,
        max_length=MAX_MESSAGE_CHARACTERS,
        error_messages={
            "max_length": _("A message can be at most %(limit_value)d characters long.")
        },
    )


class SendForm(MessageForm):
    attached = UUIDsField(required=False)
    model = forms.CharField(required=False)

    def clean_model(self) -> str | None:
        """Empty chooses the default. None, where nothing was offered, keeps the chat's own."""
        name: str = self.cleaned_data["model"]
        if name and name not in catalog.choices():
            raise forms.ValidationError(_("That model is no longer offered. Choose another."))
        return name if "model" in self.data else None


class TitleForm(forms.Form):
    title = TextField(label=_("Title"), max_length=200)


class InstructionsForm(forms.Form):
    instructions = TextField(
        label=_("Instructions"), required=False, max_length=MAX_INSTRUCTION_CHARACTERS
    )


class FocusForm(forms.Form):
    focus = TextField(label=_("Focus"), required=False, max_length=MAX_FOCUS_CHARACTERS)


class FactForm(forms.Form):
    kind = forms.SlugField(label=_("Kind"), max_length=100, allow_unicode=True)
    subject = TextField(label=_("About"), max_length=200, required=False)
    value = TextField(label=_("Fact"), max_length=fact_edits.MAX_LENGTH)
