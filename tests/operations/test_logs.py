import logging

import pytest
from django.db import DatabaseError, connection, transaction
from django.test import Client

from chatapp.accounts import invitations
from chatapp.operations.logs import Formatter

PRIVATE = "xyzzy"


@pytest.fixture
def log(caplog):
    return lambda: "\n".join(map(Formatter().format, caplog.records))


def fail(*words):
    try:
        raise KeyError(words)
    except KeyError as error:
        raise ValueError(words) from error


def test_a_failed_page_logs_its_route_and_error_but_no_link_query_or_words(db, log, monkeypatch):
    monkeypatch.setattr(invitations, "find", fail)
    answer = Client(raise_request_exception=False).get(f"/accounts/join/{PRIVATE}/?q={PRIVATE}")
    assert answer.status_code == 500
    for useful in (
        "GET /accounts/join/<slug:token>/",
        "ValueError",
        "Caused by KeyError",
        "in fail",
    ):
        assert useful in log()
    assert PRIVATE not in log()


def test_a_database_error_is_named_by_its_code(db, log):
    with pytest.raises(DatabaseError) as caught, transaction.atomic():
        connection.cursor().execute(f"SELECT {PRIVATE}")
    logging.getLogger("asyncio").error("Failed: %r", caught.value, exc_info=caught.value)
    assert "SQLITE_ERROR" in log() or "42703" in log()
    assert PRIVATE not in log()
