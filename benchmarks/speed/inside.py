"""Preparing Tidy Chat's data, in a process that has its settings. Nothing here is timed."""

import json
import os
import sys
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "chatapp.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.contrib.sessions.models import Session  # noqa: E402
from django.test import Client  # noqa: E402

from chatapp.transcript import tree  # noqa: E402
from chatapp.transcript.models import Chat, Message  # noqa: E402
from compaction.messages import Text  # noqa: E402


def add_people(number: int) -> list[str]:
    """Signed in without a password, as hashing hundreds of them takes minutes."""
    secrets = []
    for at in range(number):
        user = User.objects.create_user(f"person{at}", is_staff=not at, is_superuser=not at)
        client = Client()
        client.force_login(user)
        secrets.append(client.session.session_key)
    return secrets


def import_chats(owned: list[tuple[str, dict[str, Any]]]) -> list[str]:
    paths = []
    for secret, given in owned:
        owner = Session.objects.get(pk=secret).get_decoded()["_auth_user_id"]
        chat = Chat.objects.create(owner_id=owner, title=given["title"])
        messages = []
        for said in given["messages"]:
            messages.append(Message(role=said["role"], created_at=said["created_at"]))
            messages[-1].write([Text(said["content"])])
        with tree.editing(chat.pk) as chat:
            tree.plant(chat, messages, [None, *range(len(messages) - 1)])
        paths.append(chat.get_absolute_url())
    return paths


if __name__ == "__main__":
    json.dump(globals()[sys.argv[1]](*json.load(sys.stdin)), sys.stdout)
