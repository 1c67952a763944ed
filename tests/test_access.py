"""Every address and socket, as the owner, as another account and as no one."""

import re
from uuid import uuid4

import pytest
from django.conf import settings
from django.contrib import admin
from django.core.serializers import serialize
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from chatapp.chat import example
from chatapp.chat.consumer import GONE
from chatapp.chat.routing import sockets
from chatapp.memory import fact_edits
from chatapp.memory.models import Compaction, Fact, Forgotten
from chatapp.transcript import attachments
from chatapp.transcript.models import Attachment, Chat, Message
from chatapp.transfer.models import Import
from tests.processes import Tab

#: From the example chat, which is the owner's.
PRIVATE = "Porto"
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
OPEN_TO_ALL = {
    "accounts/login/",
    "accounts/logout/",
    "accounts/signup/",
    "accounts/inactive/",
    "accounts/join/<slug:token>/",
    "accounts/password/reset/",
    "accounts/password/reset/done/",
    "accounts/password/reset/key/done/",
    "accounts/^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = f"{prefix}{pattern.pattern}"
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


ADMIN = [route for route in routes() if route.startswith("admin/")]
OURS = [route for route in routes() if route not in {*ADMIN, *OPEN_TO_ALL}]


def belongings(person):
    """A value for each parameter of an address. A new kind of parameter has to be added here."""
    person.chat_id = example.for_person(person.user).pk
    shared = fact_edits.remember(person.chat, f"I live in {PRIVATE}.")
    fact_edits.share(person.chat, shared, shared=True)
    return {
        "chat_id": person.chat_id,
        "message_id": person.say("Thank you.").pk,
        "compaction_id": person.at.compaction.pk,
        "fact_id": person.user.facts.get(chat=None).pk,
        "attachment_id": attachments.store(person.user, "plan.txt", PRIVATE.encode()).pk,
        "import_id": person.user.imports.create(name=PRIVATE, size=1, status="ended").pk,
        "form": "md",
    }


def visit(client, route, values):
    """A GET and a POST, where allowed: the response, its text, and whether it changed a row."""
    address = "/" + PARAMETER.sub(lambda found: str(values[found[1]]), route)
    data = {"text": "Hello", "client_id": uuid4(), "q": PRIVATE}
    for method in (client.get, client.post):
        with transaction.atomic():
            before = stored()
            response = method(address, data)
            text = response.getvalue().decode(errors="replace")
            changed = stored() != before
            transaction.set_rollback(True)
        if response.status_code != 405:
            yield response, text, changed


def stored():
    models = (Chat, Message, Attachment, Fact, Forgotten, Compaction, Import)
    return [serialize("json", model.objects.order_by("pk")) for model in models]


def test_the_owner_reaches_everything_and_no_one_else_anything(ann, bob, subtests):
    hers, his = belongings(ann), belongings(bob)
    for route in OURS:
        with subtests.test(route):
            # Only a question can be edited, and only a reply rated or regenerated.
            own = hers | {"message_id": ann.messages[0].pk} if route.endswith("edit/") else hers
            for response, *_ in visit(ann.client, route, own):
                assert response.status_code in (200, 204, 302, 422)
            for response, _, changed in visit(Client(), route, hers):
                assert response.url.startswith(settings.LOGIN_URL) and not changed
            for name in set(PARAMETER.findall(route)) - {"form"}:
                # Her things are not found within his own chat either.
                for values in (own, his | {name: own[name]}):
                    for response, _, changed in visit(bob.client, route, values):
                        assert response.status_code == 404 and not changed


def test_no_list_or_search_shows_another_persons_words(ann, bob):
    belongings(ann)
    for route in (route for route in OURS if "<" not in route and route != "example/"):
        for _, text, _ in visit(bob.client, route, {}):
            assert f"{ann.chat_id}" not in text and f"in {PRIVATE}" not in text, route


def test_a_new_chat_cannot_take_the_id_of_another_persons(ann, bob):
    ann.say("Hello")
    bob.chat_id = ann.chat_id
    assert bob.send("Mine now").status_code == 404
    assert len(ann.messages) == 2


def test_the_admin_is_closed_to_all_but_staff(ann):
    assert len(ADMIN) > 4 * len(admin.site._registry)
    values = {"app_label": "memory"}
    for route in (route for route in ADMIN if route != "admin/login/"):
        plain = re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", route).replace("^", "").replace("$", "")
        address = "/" + PARAMETER.sub(lambda found: values.get(found[1], "1"), plain)
        for client in (ann.client, Client()):
            for response in (client.get(address), client.post(address)):
                assert response.status_code == 302, address
                assert re.match(r"/(admin|accounts)/login/|/admin/$", response.url), address


def socket(live, chat_id, person=None, origin=None):
    name = settings.SESSION_COOKIE_NAME
    cookie = {"Cookie": f"{name}={person.client.cookies[name].value}"} if person else {}
    address = f"{live.replace('http', 'ws')}/ws/c/{chat_id}/"
    return connect(address, origin=origin or live, additional_headers=cookie, proxy=None)


def test_the_one_socket_opens_only_for_the_owner_from_this_site(live, ann, bob):
    assert [str(route.pattern) for route in sockets] == ["ws/c/<uuid:chat_id>/", ""]
    ann.say("A secret")
    with socket(live, ann.chat_id, ann) as hers:
        Tab(hers, 0).until("A secret")
    strangers = [
        (ann.chat_id, bob),
        (ann.chat_id, None),
        (ann.chat_id, ann, "https://elsewhere.example"),
        (ann.chat_id, ann, "http://127.0.0.1:1"),
        (uuid4(), ann),
        ("nonsense", ann),
    ]
    for stranger in strangers:
        with pytest.raises(InvalidStatus, match="404"), socket(live, *stranger):
            pass


@pytest.mark.parametrize("event", ["sign-out", "deactivation", "new password", "deletion"])
def test_a_socket_closes_when_access_ends(live, ann, event):
    ann.say("A secret")
    with socket(live, ann.chat_id, ann) as hers:
        tab = Tab(hers, 0)
        tab.until("A secret")
        match event:
            case "sign-out":
                ann.client.post("/accounts/logout/")
            case "deactivation":
                ann.user.is_active = False
                ann.user.save()
            case "new password":
                ann.user.set_password("another long password")
                ann.user.save()
            case "deletion":
                ann.do("delete/")
        with pytest.raises(ConnectionClosed, match=str(GONE)):
            tab.until("never comes", seconds=20)
