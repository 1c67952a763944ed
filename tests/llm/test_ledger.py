from decimal import Decimal

import pytest
from django.urls import reverse

from chatapp.llm import ledger
from chatapp.llm.models import Price, Spend
from compaction.request import Usage


@pytest.fixture(autouse=True)
def price(db):
    rates = {"input": 2, "output": 10, "cache_read": Decimal("0.1"), "cache_write": Decimal("2.5")}
    return Price.objects.create(model="m", long_context_above=1000, long_context_factor=5, **rates)


def record(user):
    return ledger.record("m", Usage(input=500), purpose="reply", user_id=user.id, chat_id=None)


def test_each_kind_of_token_has_its_own_price():
    usage = Usage(input=100, cache_read=700, cache_write=200, output=50)
    assert ledger.cost("m", usage) == Decimal("0.00127")


def test_a_long_request_costs_more_but_several_short_rounds_do_not():
    assert ledger.cost("m", Usage(input=2000)) == Decimal("0.02")
    assert ledger.cost("m", Usage(input=2000), context=900) == Decimal("0.004")


def test_a_model_with_no_price_is_free():
    assert ledger.cost("local", Usage(input=1000)) == 0


def test_spending_outlives_its_person(admin_client, django_user_model):
    user = django_user_model.objects.create_user("leaver")
    record(user)
    admin_client.post(reverse("admin:auth_user_delete", args=[user.id]), {"post": "yes"})
    assert list(Spend.objects.values_list("user", "cost")) == [(None, Decimal("0.001"))]


def test_the_admin_edits_prices_and_only_reads_the_ledger(admin_client, admin_user, price):
    spend = record(admin_user)
    assert b"0.001" in admin_client.get(reverse("admin:llm_spend_changelist") + "?q=m").content
    assert admin_client.post(reverse("admin:llm_spend_change", args=[spend.id])).status_code == 403
    form = dict.fromkeys(["input", "output", "cache_read", "cache_write", "long_context_factor"], 1)
    admin_client.post(reverse("admin:llm_price_change", args=[price.id]), form | {"model": "m"})
    assert ledger.cost("m", Usage(input=1_000_000)) == 1
