"""Making and removing example traffic."""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone

from chatapp.llm import catalog
from chatapp.memory import policies
from chatapp.memory.models import Policy
from chatapp.transcript.models import Chat
from chatapp.tuning.example import script
from chatapp.tuning.example.recording import Recording
from chatapp.tuning.inspection.counting import EXAMPLE
from chatapp.tuning.models.figures import Total
from compaction.inputs import Model, Setup

#: No form accepts a user name with a space, so this one cannot be a person's.
OWNER = "example traffic"
_DAYS = 28
_POLICIES = 3


def remove() -> None:
    Total.objects.filter(example=True).delete()
    User.objects.filter(username=OWNER).delete()


def make(chats: int, longest: int) -> Iterator[Chat]:
    """Replace any earlier example traffic. Yields each chat once it has been played."""
    remove()
    owner = User.objects.create_user(OWNER, is_active=False)
    compared, projects = _policies(owner), list(script.PROJECTS)
    for number in range(chats):
        # Each policy gets the same scripts, so that their figures can be compared.
        seed, policy = number // len(compared), compared[number % len(compared)]
        chance, project = Random(seed), projects[seed % len(projects)]
        turns = longest if seed == 0 else chance.randint(longest // 6 + 1, longest)
        exchanges = list(script.exchanges(project, turns, chance))
        length = sum((exchange.after for exchange in exchanges), timedelta())
        at = timezone.now() - length - timedelta(days=(_DAYS - 3) * number / chats)
        chat = Chat.objects.create(
            owner=owner,
            title=f"Example: {project}",
            is_example=True,
            external_id=f"{EXAMPLE}{number}",
            created_at=at,
        )
        model = Model(name=catalog.chat_name(policy.value))
        setup = Setup(policy.value, model, catalog.first_token_ratio(model))
        recording = Recording(chat, policy, setup)
        for exchange in exchanges:
            at += exchange.after
            recording.play(exchange, at)
        yield chat


def _policies(owner: User) -> list[Policy]:
    """The default, and the latest versions of a few others."""
    default = policies.for_user(owner.pk)
    others = Policy.objects.exclude(name=default.name).values("name").annotate(last=Max("pk"))
    latest = Policy.objects.filter(pk__in=others.values("last")).order_by("pk")
    return [default, *latest[: _POLICIES - 1]]
