import pytest
from django.contrib.auth.models import Group, Permission

from chatapp.tuning.roles import PRODUCT_TEAM
from tests.live import Person


def _staff(name, *, superuser=False):
    person = Person(name)
    person.user.is_staff, person.user.is_superuser = True, superuser
    person.user.save()
    person.client.defaults.pop("HTTP_HX_REQUEST")
    return person


@pytest.fixture
def root(db):
    return _staff("root", superuser=True)


@pytest.fixture
def product(db):
    person = _staff("product")
    person.user.groups.add(Group.objects.get(name=PRODUCT_TEAM))
    return person


@pytest.fixture
def non_reader(db):
    """Has every permission but the one to read people's words."""
    person = _staff("clerk")
    person.user.user_permissions.set(Permission.objects.exclude(codename="read_chat"))
    return person
