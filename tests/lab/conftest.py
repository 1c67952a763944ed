import pytest
from django.contrib.auth.models import Group, Permission

from chatapp.tuning.roles import PRODUCT_TEAM
from tests.live import Person


@pytest.fixture(autouse=True)
def _words_alone(settings):
    """Each replay starts a process, and loading the embedder there would double its time."""
    settings.EMBEDDING_MODEL = ""


@pytest.fixture
def pat(db):
    """Of the product team."""
    return _staff("pat")


@pytest.fixture
def rita(pat):
    """Of the product team, and allowed to read chats."""
    person = _staff("rita")
    person.user.user_permissions.add(Permission.objects.get(codename="read_chat"))
    return person


def _staff(name):
    person = Person(name)
    person.client.defaults.clear()
    person.user.is_staff = True
    person.user.save()
    person.user.groups.add(Group.objects.get(name=PRODUCT_TEAM))
    return person
