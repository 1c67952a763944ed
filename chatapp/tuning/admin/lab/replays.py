"""The replay lab's pages."""

import re
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import URLPattern
from django.urls.converters import UUIDConverter
from unfold.decorators import display

from chatapp.chat.views.access import person
from chatapp.llm import catalog
from chatapp.transcript.models import Chat
from chatapp.tuning.admin.lab import fields, reports
from chatapp.tuning.admin.lab.pages import LabAdmin
from chatapp.tuning.admin.lab.replay_forms import CapForm, ReplayForm
from chatapp.tuning.lab import planning, running, samples, versions
from chatapp.tuning.lab.findings import Findings
from chatapp.tuning.models.replays import Contender, Replay

_VIEW, _RUN = "tuning.view_replay", "tuning.add_replay"
_PROMOTE = ("memory.change_policy", "memory.add_assignment")
_MISSES_A_PAGE = 25
_UUID = re.compile(UUIDConverter.regex)


@admin.register(Replay)
class ReplayAdmin(LabAdmin):
    list_display = ["__str__", "compared", "chats", "state", "cost", "created_by", "created_at"]
    list_filter = ["status"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Replay]:
        return Replay.objects.select_related("created_by").prefetch_related("contenders__policy")

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/progress/", self.progress, _VIEW),
            self.route("<int:pk>/results.csv", self.results, _VIEW),
            self.route("<int:pk>/missed.csv", self.missed, _VIEW),
            self.route("<int:pk>/start/", self.start, _RUN, post=True),
            self.route("<int:pk>/cancel/", self.cancel, _RUN, post=True),
            self.route("promote/<int:pk>/", self.promote, _VIEW, *_PROMOTE, post=True),
            *super().get_urls(),
        ]

    def compared(self, replay: Replay) -> str:
        tested = [each for each in replay.contenders.all() if not each.baseline]
        if replay.swept_field:
            values = f"{len(tested)} value{pluralize(len(tested))}"
            return f"{tested[0].policy}, {values} of {fields.label(replay.swept_field).lower()}"
        return ", ".join(map(str, tested))

    @display(description="Status")
    def state(self, replay: Replay) -> str:
        status = replay.get_status_display()
        return f"{status}, {replay.progress:.0%}" if 0 < replay.progress < 1 else status

    @display(description="Spent")
    def cost(self, replay: Replay) -> str:
        return f"${replay.spent:.2f}" if replay.use_model else "free"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        default = (
            versions.latest().filter(name=versions.default_name()).values_list("pk", flat=True)
        )
        initial = {
            "policies": request.GET.getlist("policy") or list(map(str, default)),
            "chats": request.GET.getlist("chat"),
        }
        form = ReplayForm(request.POST or None, request.FILES or None, initial=initial)
        if form.is_valid() and (replay := form.save(person(request))):
            self.log_addition(request, replay, "Set it up.")
            if not replay.use_model:
                running.start(replay)
            return redirect(replay)
        chats = _offered_chats(form["chats"].value() or [])
        context = {"form": form, "chats": chats, "trial": catalog.is_trial()}
        return self.page(request, "replay_new", "New replay", **context)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (replay := self.get_object(request, object_id)):
            raise Http404
        running.notice_failure(replay)
        context = {"original": replay, "replay": replay, "compared": self.compared(replay)}
        if not replay.active and (findings := Findings(replay)).basis.chats:
            context |= _results(request, replay, findings)
        return self.page(request, "replay", str(replay), **context)

    def progress(self, request: HttpRequest, pk: int) -> HttpResponse:
        replay = get_object_or_404(Replay, pk=pk)
        running.notice_failure(replay)
        if not replay.active:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, "admin/lab/progress.html", {"replay": replay})

    def start(self, request: HttpRequest, pk: int) -> HttpResponse:
        replay, form = get_object_or_404(Replay, pk=pk), CapForm(request.POST)
        if not replay.use_model:
            running.start(replay)
        elif form.is_valid():
            self.log_change(request, replay, f"Started it, capped at ${form.cleaned_data['cap']}.")
            running.start(replay, form.cleaned_data["cap"])
        else:
            messages.error(request, "Give the cap in dollars and cents, such as 2.50.")
        return redirect(replay)

    def cancel(self, request: HttpRequest, pk: int) -> HttpResponse:
        replay = get_object_or_404(Replay, pk=pk)
        running.cancel(replay)
        return redirect(replay)

    def promote(self, request: HttpRequest, pk: int) -> HttpResponse:
        contender = get_object_or_404(Contender, pk=pk, baseline="")
        stored = planning.promote(contender, person(request))
        self.log_change(request, stored, f"Promoted from {contender.replay}.")
        messages.success(request, f"{stored} is now the default, from everyone's next turn.")
        return redirect(contender.replay)

    def results(self, request: HttpRequest, pk: int) -> HttpResponse:
        findings = Findings(get_object_or_404(Replay, pk=pk))
        return reports.download(f"replay-{pk}.csv", reports.scores_table(findings))

    def missed(self, request: HttpRequest, pk: int) -> HttpResponse:
        replay = get_object_or_404(Replay, pk=pk)
        rows = reports.missed(request, replay, Findings(replay).misses)
        return reports.download(f"replay-{pk}-missed.csv", reports.missed_table(rows))


def _results(request: HttpRequest, replay: Replay, findings: Findings) -> dict[str, Any]:
    page = Paginator(findings.misses, _MISSES_A_PAGE).get_page(request.GET.get("page"))
    names = [reports.name(score.contender) for score in findings.scores]
    default = versions.latest().filter(name=versions.default_name()).first()
    return {
        "findings": findings,
        "rows": [
            (name, score, default and planning.is_in_force(score.contender, default))
            for name, score in zip(names, findings.scores, strict=True)
        ],
        "retention": list(zip(names, findings.retention.shares, strict=True)),
        "accuracy": list(zip(names, findings.accuracy.shares, strict=True)),
        "charts": reports.charts(findings),
        "misses": page,
        "missed": list(reports.missed(request, replay, list(page))),
        "deleted": replay.chats - replay.samples.count(),
        "may_promote": request.user.has_perms(_PROMOTE),
    }


def _offered_chats(ticked: list[str]) -> list[dict[str, Any]]:
    """Those that are ticked, then the longest. No titles: they are people's words."""
    chats = Chat.objects.filter(leaf__depth__gte=1).order_by("-leaf__depth", "pk")
    rows = chats.values("pk", "owner__username", "leaf__depth", "updated_at")
    ids = {UUID(pk) for pk in ticked if _UUID.fullmatch(pk)}
    offered = [*rows.filter(pk__in=ids), *rows.exclude(pk__in=ids)[: samples.MOST_CHATS]]
    return [
        row | {"ticked": row["pk"] in ids, "turns": row["leaf__depth"] // 2 + 1} for row in offered
    ]
