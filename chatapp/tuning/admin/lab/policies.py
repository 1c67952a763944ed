"""Editing, comparing, rolling back, exporting and importing policies."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from unfold.decorators import action, display

from chatapp.chat.views.access import person
from chatapp.llm import catalog
from chatapp.memory.models import Policy
from chatapp.tuning.admin.lab import fields
from chatapp.tuning.admin.lab.pages import LabAdmin
from chatapp.tuning.admin.lab.policy_forms import (
    ImportForm,
    NewPolicyForm,
    SettingsForm,
    VersionForm,
)
from chatapp.tuning.lab import policy_file, versions
from chatapp.tuning.lab.thresholds import Thresholds
from compaction import policy

_VIEW, _CHANGE = "memory.view_policy", "memory.change_policy"


@admin.register(Policy)
class PolicyAdmin(LabAdmin):
    list_display = ["name", "version", "budget", "tidies_at", "given_to", "note", "created_at"]
    actions_list: Any = ["import_file"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Policy]:
        return versions.latest()

    def has_delete_permission(self, request: HttpRequest, obj: Policy | None = None) -> bool:
        """Compactions and replies name the version that they ran under."""
        return False

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("preview/", self.preview, _VIEW, post=True),
            self.route("<int:pk>/compare/", self.compare, _VIEW),
            self.route("<int:pk>/export/", self.export, _VIEW),
            self.route("<int:pk>/roll-back/", self.roll_back, _CHANGE, post=True),
            self.route("<int:pk>/default/", self.make_default, "memory.add_assignment", post=True),
            *super().get_urls(),
        ]

    def budget(self, stored: Policy) -> str:
        return f"{stored.value.budget:,}"

    def tidies_at(self, stored: Policy) -> str:
        return f"{Thresholds.of(stored.value).limits.soft:,}" if stored.value.auto_tidy else "off"

    @display(description="Assigned to")
    def given_to(self, stored: Policy) -> str:
        return ", ".join(versions.audience(stored.name))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        start = _version(request.GET["from"]).value if "from" in request.GET else policy.Policy()
        form = NewPolicyForm(request.POST or None, start=start)
        if form.is_valid():
            return self._save(
                request, form.cleaned_data["name"], form.value, form.cleaned_data["note"]
            )
        return self._editor(request, form, None)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        allowed = self.has_change_permission if request.POST else self.has_view_permission
        if not allowed(request):
            raise PermissionDenied
        stored = _version(object_id)
        current = versions.latest().get(name=stored.name)
        form = VersionForm(request.POST or None, start=stored.value, seen=current.version)
        if form.is_valid():
            if form.cleaned_data["seen"] in (None, current.version):
                return self._save(request, stored.name, form.value, form.cleaned_data["note"])
            form = VersionForm(request.POST.dict() | {"seen": current.version}, start=stored.value)
            form.add_error(
                None,
                f"Someone saved version {current.version} while you were editing."
                " Compare it, then save again if yours should take its place.",
            )
        return self._editor(request, form, stored)

    @action(description="Import", url_path="import", permissions=["add", "change"], icon="upload")
    def import_file(self, request: HttpRequest) -> HttpResponse:
        upload = ImportForm(request.POST or None, request.FILES or None)
        if not upload.is_valid():
            return self.page(request, "policy_import", "Import a policy", form=upload)
        file = upload.cleaned_data["file"]
        current = versions.latest().filter(name=file.name).first()
        initial = {"name": file.name, "note": "Imported.", "seen": current and current.version}
        form = (VersionForm if current else NewPolicyForm)(start=file.settings, **initial)
        messages.info(request, "These are the file's settings. They are not saved yet.")
        return self._editor(request, form, current)

    def preview(self, request: HttpRequest) -> HttpResponse:
        form = SettingsForm(request.POST, start=policy.Policy())
        sizes = Thresholds.of(form.value) if form.is_valid() else None
        return render(request, "admin/lab/thresholds.html", {"form": form, "sizes": sizes})

    def compare(self, request: HttpRequest, pk: int) -> HttpResponse:
        after = _version(pk)
        previous = Policy.objects.filter(name=after.name, version=after.version - 1).first()
        before = _version(request.GET["with"]) if "with" in request.GET else previous or after
        rows = [_difference(found) for found in versions.differences(before.value, after.value)]
        others = Policy.objects.defer("settings").order_by("name", "-version")
        context = {"original": after, "before": before, "rows": rows, "others": others}
        return self.page(request, "policy_compare", f"Compare {after}", **context)

    def export(self, request: HttpRequest, pk: int) -> HttpResponse:
        stored = _version(pk)
        disposition = content_disposition_header(True, f"{slugify(str(stored), True)}.json")
        return HttpResponse(
            policy_file.dump(stored.name, stored.value),
            content_type="application/json",
            headers={"Content-Disposition": disposition},
        )

    def roll_back(self, request: HttpRequest, pk: int) -> HttpResponse:
        old = _version(pk)
        return self._save(request, old.name, old.value, f"Rolled back to version {old.version}.")

    def make_default(self, request: HttpRequest, pk: int) -> HttpResponse:
        stored = _version(pk)
        self.log_change(request, stored, "Made it the default.")
        versions.make_default(stored.name)
        messages.success(request, f"{stored.name} is now the default, from everyone's next turn.")
        return redirect("admin:memory_policy_change", pk)

    @transaction.atomic
    def _save(
        self, request: HttpRequest, name: str, value: policy.Policy, note: str
    ) -> HttpResponse:
        before = versions.latest().filter(name=name).first()
        stored = versions.put_in_force(name, value, by=person(request), note=note)
        if stored == before:
            messages.info(request, f"Nothing differs from {stored}, so no version was made.")
        else:
            self.log_addition(request, stored, note)
            messages.success(
                request, f"Saved {stored}. Whoever has it gets it from their next turn."
            )
        return redirect("admin:memory_policy_change", stored.pk)

    def _editor(
        self, request: HttpRequest, form: VersionForm, stored: Policy | None
    ) -> HttpResponse:
        value = getattr(form, "value", None) if form.is_bound else form.start
        history = Policy.objects.filter(name=stored.name if stored else None).order_by("-version")
        return self.page(
            request,
            "policy",
            str(stored or "New policy"),
            form=form,
            original=stored,
            sizes=value and Thresholds.of(value),
            history=history.select_related("created_by").defer("settings"),
            audience=stored and versions.audience(stored.name),
            is_default=stored and stored.name == versions.default_name(),
            trial_budget=catalog.is_trial() and catalog.TRIAL_BUDGET,
            editable=not stored or self.has_change_permission(request),
            target=reverse("admin:memory_policy_change", args=[stored.pk])
            if stored
            else reverse("admin:memory_policy_add"),
        )


def _version(pk: int | str) -> Policy:
    if not str(pk).isdecimal():
        raise Http404
    return get_object_or_404(Policy, pk=pk)


def _difference(found: versions.Difference) -> tuple[str, str, str]:
    """A field's label and its two values. Of a long text, only the lines that differ."""
    before, after = fields.shown(found.before), fields.shown(found.after)
    if shared := set(before.splitlines()) & set(after.splitlines()):
        before, after = (
            "\n".join(line for line in text.splitlines() if line not in shared) or "…"
            for text in (before, after)
        )
    return fields.label(found.field), before, after
