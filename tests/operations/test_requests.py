"""What happens to a request before it reaches a view."""

import socket
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import httpx2
import pytest
from django.urls import reverse

from chatapp.operations import bodies
from chatapp.operations.management.commands import serve
from chatapp.operations.threads import Threads
from chatapp.transcript.models import Chat
from tests.live import settle

MEBIBYTE = 1024**2


def claim(client, path, size):
    """The status of a request that says it has this many bytes."""
    return client.post(path, "", "text/plain", CONTENT_LENGTH=str(size)).status_code


def test_a_large_body_needs_an_account(db, client):
    assert claim(client, "/accounts/login/", bodies.SMALL + 1) == 401


def test_only_the_importer_takes_a_huge_body(admin_client, settings):
    assert claim(admin_client, "/files/", 65 * MEBIBYTE) == 413
    for name, limit in settings.LARGE_UPLOADS.items():
        assert claim(admin_client, reverse(name), limit) not in (401, 413)
        assert claim(admin_client, reverse(name), limit + 1) == 413


def begin_sending(live, person, size):
    """Send a message's request, all but its last byte."""
    token = "x" * 32
    body = urlencode({"client_id": uuid4(), "new": "", "text": "w" * size})
    head = (
        f"POST /c/{person.chat_id}/send/ HTTP/1.1\r\nHost: localhost\r\nX-CSRFToken: {token}\r\n"
        f"Cookie: csrftoken={token}; sessionid={person.client.session.session_key}\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection = socket.create_connection(("127.0.0.1", urlsplit(live).port), timeout=60)
    connection.sendall((head + body[:-1]).encode())
    return connection


@pytest.mark.parametrize("size", [100, bodies.SMALL])
def test_stalled_senders_hold_up_no_page_and_half_a_message_is_not_stored(live, ann, size):
    with ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(begin_sending(live, ann, size))
        assert httpx2.get(f"{live}/healthz", timeout=30, trust_env=False).status_code == 200
    ann.chat_id = uuid4()
    with begin_sending(live, ann, size) as connection:
        connection.sendall(b"w")
        assert connection.recv(12) == b"HTTP/1.1 200"
    settle()
    assert [chat.pk for chat in Chat.objects.all()] == [ann.chat_id]


@pytest.mark.parametrize("pieces", [0, 2, 40])
def test_an_answer_arrives_whole_and_little_of_it_is_ever_held(on_a_loop, pieces):
    chunks, sent, held = [bytes([n]) * 100_000 for n in range(pieces)], [], []

    def view(environ, start_response):
        start_response("200 OK", [])
        for made, chunk in enumerate(chunks):
            held.append(made - len(sent))
            yield chunk

    async def send(message):
        sent.append(message)

    scope = {"method": "GET", "path": "/", "query_string": b"", "http_version": "1.1"}
    on_a_loop(Threads(view)(scope | {"headers": []}, None, send))
    start, *body = sent
    assert start["status"] == 200
    assert b"".join(piece["body"] for piece in body) == b"".join(chunks)
    assert [bool(piece.get("more_body")) for piece in body] == [True] * pieces + [False]
    assert max(held, default=0) <= 3


def test_pages_allow_only_this_sites_scripts_and_styles(admin_client):
    for path in ("/", "/accounts/password/change/", "/nothing/"):
        policy = admin_client.get(path)["Content-Security-Policy"]
        assert {"default-src 'none'", "script-src 'self'"} <= set(policy.split("; "))
        assert "unsafe" not in policy


def test_health_needs_no_account_host_name_or_tls(db, client, settings):
    settings.SECURE_SSL_REDIRECT = True
    answer = client.get("/healthz", headers={"host": "pod.example"})
    assert answer.json() == {"database": True, "broker": True}


@pytest.mark.parametrize(
    ("host", "site", "status"),
    [("127.0.0.1", "", 400), ("0.0.0.0", "", 200), ("0.0.0.0", "http://chat.example", 400)],
)
def test_any_host_name_works_only_on_a_network_with_no_site_address(
    db, client, settings, host, site, status
):
    settings.ALLOWED_HOSTS, settings.SITE_URL = ["localhost"], site
    serve._allow(host, SimpleNamespace(getsockname=lambda: (host, 8000)))
    assert client.get("/accounts/login/", headers={"host": "laptop.example"}).status_code == status
