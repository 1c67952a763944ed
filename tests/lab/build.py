"""Chats with known answers, and the lab's forms filled in."""

import csv
import io
import json
import random

from django.core.files.uploadedfile import SimpleUploadedFile

from chatapp.memory import policies
from chatapp.tuning.lab import running
from chatapp.tuning.models.replays import Replay
from compaction.policy import Policy
from tests.live import Person
from tests.loopback.improvise import markdown

THINGS = ["bicycle", "cabin", "kayak", "piano", "barn", "pond", "lantern", "canoe", "gate", "oak"]


def code(turn):
    return f"ZX{7000 + 13 * turn}"


def talk(turns):
    """Each of the person's messages gives a code that no other has."""
    chance = random.Random(turns)
    for turn in range(turns):
        yield f"The locker near the {THINGS[turn % 10]} on floor {turn} opens with {code(turn)}."
        yield markdown(chance, 60)


def chat_line(turns=30, probes=None):
    messages = [
        {"role": ("user", "assistant")[at % 2], "content": text}
        for at, text in enumerate(talk(turns))
    ]
    if probes is None:
        probes = [
            {"question": f"What opens the locker on floor {turn}?", "expect": [code(turn)]}
            for turn in range(0, turns, 3)
        ]
    return json.dumps({"title": "lockers", "messages": messages, "probes": probes})


def upload(*lines, name="chats.jsonl"):
    return SimpleUploadedFile(name, "\n".join(lines).encode())


def stored_chat(name="ann", turns=30):
    owner = Person(name)
    owner.has_said(list(talk(turns)))
    return owner


def small(name="small", **fields):
    return policies.save_version(name, Policy(**{"budget": 900, **fields}))


def submit(person, policy, **fields):
    return person.client.post("/admin/tuning/replay/add/", {"policies": policy.pk, **fields})


def set_up(person, policy, **fields):
    response = submit(person, policy, **fields)
    assert response.status_code == 302, response.context["form"].errors
    return Replay.objects.latest("pk")


def work(replay):
    """As a worker would."""
    running.work(replay.pk)
    replay.refresh_from_db()
    return replay


def act(person, replay, action, **data):
    return person.client.post(f"/admin/tuning/replay/{replay.pk}/{action}/", data)


def table(person, replay, name="results"):
    content = person.client.get(f"/admin/tuning/replay/{replay.pk}/{name}.csv").content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
