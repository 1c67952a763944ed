"""Searching one's own chats."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from django_htmx.middleware import HtmxDetails

from chatapp.chat.views.access import person
from chatapp.transcript.search import finding


@require_GET
@never_cache
def search(request: HttpRequest) -> HttpResponse:
    query, after = request.GET.get("q", "").strip(), request.GET.get("before", "")
    before = min(int(after), finding.NEWEST) if after.isdecimal() and len(after) < 20 else None
    results = finding.find(person(request), query, before=before)
    part = "page" if not HtmxDetails(request) else "hits" if before else "results"
    shown = {"query": query, "results": results, "max_length": finding.MAX_QUERY}
    return render(request, f"search/{part}.html", shown)
