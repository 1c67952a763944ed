"""The forms that set up and start a replay."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q
from unfold.widgets import UnfoldAdminFileFieldWidget

from chatapp.accounts.refusal import Refused
from chatapp.memory.models import Policy
from chatapp.transcript.models import Chat
from chatapp.tuning.admin.lab import fields
from chatapp.tuning.lab import planning, samples, versions
from chatapp.tuning.models.replays import Replay, Sample
from compaction import policy

_WORD = re.compile(r"[^\s,;]+")


def _sweepable() -> list[tuple[str, Any]]:
    """Numbers and switches. Text could carry guesses at what a chat says."""
    kinds = {name: info.annotation for name, info in policy.Policy.model_fields.items()}
    grouped = [
        (heading, [(n, fields.label(n)) for n in names if kinds[n] in (int, float, bool)])
        for heading, names in fields.groups()
    ]
    return [("", "No sweep"), *(group for group in grouped if group[1])]


class ReplayForm(forms.Form):
    chats = forms.ModelMultipleChoiceField(Chat.objects.select_related("leaf"), required=False)
    file = forms.FileField(
        widget=UnfoldAdminFileFieldWidget,
        label="Or upload a file",
        required=False,
        help_text=f"JSON Lines, one chat a line, with or without probes. At most"
        f" {samples.MOST_CHATS} chats and {samples.MOST_MEGABYTES} MB.",
    )
    policies = forms.ModelMultipleChoiceField(
        Policy.objects.order_by("pk"), error_messages={"required": "Tick at least one policy."}
    )
    swept_field = forms.ChoiceField(
        label="Sweep one setting",
        choices=_sweepable,
        required=False,
        help_text="Runs the ticked policy once for each value.",
    )
    values = forms.CharField(
        required=False,
        max_length=200,
        help_text="With spaces between, such as 8000 16000 24000. A switch takes on and off.",
    )
    use_model = forms.BooleanField(
        label="Summarise with the real model",
        required=False,
        help_text="Costs money. You see an estimate and set a cap before it starts.",
    )
    ask_probes = forms.BooleanField(
        label="Have the model answer the probes",
        required=False,
        help_text="Measures whether it uses what it was sent. Costs far more than summaries.",
    )

    def offered_policies(self) -> list[Policy]:
        """Those in force, and any older version that is ticked."""
        ticked = [pk for pk in map(str, self["policies"].value() or ()) if pk.isdecimal()]
        offered = Q(pk__in=versions.latest()) | Q(pk__in=ticked)
        return list(Policy.objects.filter(offered).order_by("pk"))

    def clean_file(self) -> list[Sample]:
        try:
            return samples.of_file(file) if (file := self.cleaned_data["file"]) else []
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean_values(self) -> list[Any]:
        name, typed = self.cleaned_data.get("swept_field"), self.cleaned_data["values"]
        if bool(name) != bool(typed):
            raise forms.ValidationError("A sweep needs both a setting and its values.")
        if re.search(r"\d,\d", typed):
            raise forms.ValidationError("Write 8000 or 0.5, with no comma inside a number.")
        return list(dict.fromkeys(_value(str(name), word) for word in _WORD.findall(typed)))

    def clean(self) -> None:
        chosen = self.cleaned_data
        if "chats" in chosen and "file" in chosen:
            if bool(chosen["chats"]) == bool(chosen["file"]):
                self.add_error("chats", "Tick some chats or upload a file, but not both.")
            elif len(chosen["chats"]) > samples.MOST_CHATS:
                self.add_error("chats", f"A replay takes at most {samples.MOST_CHATS} chats.")

    def save(self, by: User) -> Replay | None:
        """None if it was refused, which is then among the form's errors."""
        chosen = self.cleaned_data
        replay = Replay(
            swept_field=chosen["swept_field"],
            use_model=chosen["use_model"] or chosen["ask_probes"],
            ask_probes=chosen["ask_probes"],
        )
        try:
            field = planning.field_of(
                list(chosen["policies"]), replay.swept_field, chosen["values"]
            )
            chats = chosen["file"] or [samples.of_stored(chat) for chat in chosen["chats"]]
            return planning.create(replay, field, chats, by)
        except Refused as refusal:
            self.add_error(None, str(refusal))
            return None


def _value(name: str, word: str) -> Any:
    field = fields.form_field(name)
    if isinstance(field, forms.BooleanField):
        if word.lower() not in ("on", "off"):
            raise forms.ValidationError("This setting takes on and off.")
        return word.lower() == "on"
    try:
        return field.clean(word)
    except forms.ValidationError as error:
        raise forms.ValidationError(f"{word}: {error.messages[0]}") from None


class CapForm(forms.Form):
    cap = forms.DecimalField(min_value=Decimal(0), max_digits=8, decimal_places=2)
