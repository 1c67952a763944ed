from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.core.cache import cache
from django.utils import timezone

from chatapp.accounts import limits
from chatapp.accounts.models import Quota
from chatapp.accounts.refusal import Refused
from chatapp.llm.models import Spend


@pytest.fixture
def cy(db):
    cache.clear()
    return User.objects.create_user("cy")


def spend(user, dollars, purpose="reply", **fields):
    Spend.objects.create(user=user, cost=dollars, purpose=purpose, model="m", **fields)


def test_tidies_count_towards_the_quota(cy):
    Quota.objects.create(user=cy, dollars=2)
    spend(cy, "1.5")
    limits.check(cy)
    spend(cy, "0.5", "tidy")
    with pytest.raises(Refused, match="today's allowance"):
        limits.check(cy)


def test_yesterday_and_other_people_do_not_count(cy):
    spend(cy, 500, created_at=timezone.now() - timedelta(days=1))
    spend(User.objects.create_user("di"), 500)
    assert limits.standing(cy.pk) == (0, 100)


def test_own_quota_comes_before_the_largest_of_the_groups(cy):
    for dollars in (5, 300):
        Quota.objects.create(group=cy.groups.create(name=dollars), dollars=dollars)
    Quota.objects.create(group=Group.objects.create(name="others"), dollars=900)
    assert limits.standing(cy.pk) == (0, 300)
    Quota.objects.create(user=cy, dollars=0)
    assert not limits.within_quota(cy.pk)


def test_the_day_begins_in_the_servers_time_zone(cy, settings):
    settings.TIME_ZONE = "Asia/Kathmandu"
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    spend(cy, 1, created_at=midnight)
    spend(cy, 2, created_at=midnight - timedelta(seconds=1))
    assert limits.standing(cy.pk)[0] == 1


def test_rate_limit_is_for_one_person_and_one_minute(cy, settings, monkeypatch):
    settings.MESSAGES_A_MINUTE = 2
    monkeypatch.setattr(limits.time, "time", lambda: 6000)
    limits.check(cy)
    limits.check(cy)
    with pytest.raises(Refused, match="too quickly"):
        limits.check(cy)
    limits.check(User.objects.create_user("di"))
    monkeypatch.setattr(limits.time, "time", lambda: 6060)
    limits.check(cy)


def test_check_is_one_query(cy, django_assert_num_queries):
    with django_assert_num_queries(1):
        limits.check(cy)
