"""The real ASGI application and its worker, in a thread, and people who use it."""

import random
import socket
import threading
import time
from uuid import uuid4

import pytest
import uvicorn
from django.contrib.auth.models import User
from django.db.models import Q
from django.test import Client

from chatapp.jobs.models import Job
from chatapp.memory import policies
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript import tree
from chatapp.transcript.models import Chat, Message
from compaction.messages import Text
from compaction.policy import Policy


def until(condition, seconds=60):
    """Wait for the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.01)
    return value


def settle(seconds=90):
    """Wait until no reply is being written and no job is left but those for later."""

    def quiet():
        writing = Message.objects.filter(lease_until__isnull=False).exists()
        jobs = Job.objects.exclude(Q(lane__startswith="pause:"), status="queued")
        errors = list(jobs.values_list("error", flat=True))
        assert not any(errors), f"A job failed: {errors}"
        return not writing and not errors

    until(quiet, seconds)


def set_policy(**fields):
    return policies.save_version(policies.DEFAULT, Policy(**fields))


@pytest.fixture(scope="session")
def _server(django_db_setup):
    from chatapp.asgi import application

    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(
        application, lifespan="on", log_config=None, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    until(lambda: server.started)
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join(10)


@pytest.fixture
def live(transactional_db, claude, _server):
    """The address of the running product, which answers through `claude`."""
    yield _server
    claude.hang_up()
    settle()


class Person:
    """Uses the product over HTTP. `chat` is the chat that they have open."""

    def __init__(self, name):
        self.user = User.objects.create_user(name, password="a long password")
        self.client = Client(headers={"HX-Request": "true"})
        self.client.force_login(self.user)
        self.chat_id = uuid4()

    @property
    def chat(self):
        return Chat.objects.get(pk=self.chat_id)

    @property
    def at(self):
        chat = self.chat
        return Standpoint(chat, chat.leaf)

    @property
    def messages(self):
        """The branch on show."""
        branch = self.at.branch
        return branch.between(0, branch.depth)

    def get(self, path="", **query):
        return self.client.get(f"/c/{self.chat_id}/{path}", query)

    def post(self, path, **data):
        return self.client.post(f"/c/{self.chat_id}/{path}", data)

    def do(self, path, **data):
        response = self.post(path, **data)
        assert response.status_code in (200, 204), response.content.decode()
        settle()
        return response

    def send(self, text, **data):
        """Without waiting for the reply."""
        return self.post("send/", **{"text": text, "client_id": uuid4(), "new": "", **data})

    def say(self, *texts, **data):
        """One turn for each text. Returns the last reply."""
        for text in texts:
            self.do("send/", text=text, client_id=uuid4(), new="", **data)
        return self.chat.leaf

    def has_said(self, texts):
        """Open a stored chat of these messages, the person's and the assistant's by turns."""
        self.chat_id = Chat.objects.create(owner=self.user, title="Stored").pk
        messages = [Message(role=Message.Role.values[at % 2]) for at in range(len(texts))]
        for message, text in zip(messages, texts, strict=True):
            message.write([Text(text)])
        with tree.editing(self.chat_id) as chat:
            tree.plant(chat, messages, [None, *range(len(texts) - 1)][: len(texts)])
        return messages


@pytest.fixture
def ann(live):
    return Person("ann")


@pytest.fixture
def bob(live):
    return Person("bob")


def small_talk(turns, start=0):
    """Questions and answers that state no fact and are each about something else."""
    rng = random.Random(start)
    things = [
        "otter",
        "kiln",
        "fjord",
        "sonnet",
        "comet",
        "lichen",
        "abacus",
        "monsoon",
        "tundra",
        "quartz",
        "viola",
        "delta",
    ]
    verbs = ["shapes", "follows", "outlasts", "mirrors", "precedes", "feeds", "shelters", "divides"]

    def sentence():
        one, other = rng.sample(things, 2)
        return f"The {one} {rng.choice(verbs)} {rng.randrange(999)} {other}s."

    texts = []
    for turn in range(start, start + turns):
        texts += [
            f"Question {turn}: why the {rng.choice(things)}?",
            " ".join(sentence() for _ in range(8)),
        ]
    return texts
