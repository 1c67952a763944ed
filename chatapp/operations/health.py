"""GET /healthz. It is not a view, because a probe may use plain HTTP and any host name."""

from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from chatapp.jobs import queue

Respond = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: Respond) -> Respond:
    def respond(request: HttpRequest) -> HttpResponse:
        return _report() if request.path.rstrip("/") == "/healthz" else get_response(request)

    return respond


def _report() -> HttpResponse:
    parts = {"database": _database_answers(), "broker": queue.broker_answers()}
    return JsonResponse(
        parts, status=200 if all(parts.values()) else 503, headers={"Cache-Control": "no-store"}
    )


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return False
    return True
