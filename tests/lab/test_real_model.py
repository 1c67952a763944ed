"""Replays that call a model, here the loopback server."""

from decimal import Decimal

from django.db.models import Sum
from pytest import approx

from chatapp.llm.models import Spend
from tests.lab.build import act, chat_line, set_up, small, submit, table, upload, work
from tests.loopback import Fail, Reply


def paid(person, **fields):
    return set_up(person, small(budget=2_500), file=upload(chat_line()), use_model="on", **fields)


def ledger():
    return Spend.objects.aggregate(cost=Sum("cost", default=0))["cost"]


def test_nothing_is_sent_before_the_estimate_is_accepted(pat, claude):
    replay = work(paid(pat))
    assert "Estimate: about $" in pat.client.get(replay.get_absolute_url()).text
    assert not claude.requests

    act(pat, replay, "start", cap="1")
    assert work(replay).status == "done" and claude.summaries
    assert replay.spent == approx(ledger(), abs=Decimal("1e-6"))
    assert replay.estimate / 3 < replay.spent < replay.estimate * 3


def test_the_cap_is_never_passed_and_raising_it_goes_on(pat, claude):
    replay = paid(pat, ask_probes="on")
    act(pat, replay, "start", cap="0.10")
    assert work(replay).status == "capped"
    assert 0 < ledger() <= Decimal("0.10")

    act(pat, replay, "start", cap="5")
    assert work(replay).status == "done"


def test_a_failing_model_stops_the_replay_and_gives_no_figures(pat, claude):
    claude.respond(lambda request: Fail("key"))
    replay = paid(pat)
    act(pat, replay, "start", cap="1")
    assert (work(replay).status, replay.spent) == ("failed", approx(0))
    page = pat.client.get(replay.get_absolute_url()).text
    assert "refused the API key" in page and "Best trade-off" not in page


def test_the_daily_allowance_holds_too(pat, claude, settings):
    settings.DAILY_QUOTA = 0
    replay = paid(pat)
    act(pat, replay, "start", cap="1")
    assert "allowance" in work(replay).problem and not claude.requests


def test_a_model_with_no_price_cannot_slip_past_the_cap(pat, claude):
    response = submit(pat, small(tidy_model="dear"), file=upload(chat_line(2)), use_model="on")
    assert "dear has no price" in response.text


def test_answers_are_marked_by_what_the_model_said(pat, claude):
    claude.respond(lambda request: None if request.schema else Reply("It is zx7000."))
    replay = paid(pat, ask_probes="on")
    act(pat, replay, "start", cap="5")
    assert {row["Answered right"] for row in table(pat, work(replay))} == {"0.1"}
