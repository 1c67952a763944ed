"""Two web processes and a Celery worker, started at once on an empty PostgreSQL and Redis."""

import re

import httpx2
import pytest
from websockets import ConnectionClosed

from tests.live import until
from tests.loopback import Hold, Loopback, Reply
from tests.processes import Person, deployed


@pytest.fixture(scope="module")
def model():
    with Loopback() as server:
        yield server


@pytest.fixture(scope="module")
def site(model):
    with deployed(model.url, scaled=True, webs=2, TIDYCHAT_EMBEDDING_MODEL="") as site:
        yield site


@pytest.fixture(scope="module")
def sessions(site):
    return [person.session_key for person in site.people("cy", "di")]


@pytest.fixture
def cy(site, model, sessions):
    model.reset()
    return Person(site, sessions[0])


def test_a_reply_streams_to_both_processes_and_stops_from_the_other(cy, model):
    start = Hold()
    model.script(Reply(start, "The first half", Hold()))
    cy.send("Go on.", web=0)
    with cy.tab(web=0) as here, cy.tab(web=1) as there:
        for tab in (here, there):
            tab.until("assistant writing")
        start.release()
        there.until("half")
        cy.post("stop/", web=1)
        for tab in (here, there):
            tab.until("assistant stopped")
    assert model.chats[0].dropped.wait(10)
    assert "The first half" in cy.get(web=1).text


def test_the_workers_marker_reaches_a_tab_on_each_process(cy, model):
    for turn in range(8):
        cy.send(f"Turn {turn}. " + "We talk about the garden and its walls. " * 40, web=turn % 2)
    with cy.tab(web=0) as here, cy.tab(web=1) as there:
        here.until(
            lambda html: len(set(re.findall(r'"m\d+" class="message assistant done', html))) == 8
        )
        there.until("Turn 7")
        cy.post("tidy/")
        for tab in (here, there):
            tab.until("I tidied our conversation")
    assert model.summaries


def test_signing_out_closes_a_socket_on_the_other_process(site, sessions):
    di = Person(site, sessions[1])
    di.send("Hello.")
    with di.tab(web=1) as tab:
        tab.until("assistant done")
        di.post("/accounts/logout/", web=0)
        with pytest.raises(ConnectionClosed, match="4404"):
            tab.until("what never comes")


def test_failed_sign_ins_are_counted_across_processes(site):
    def attempt(web):
        form = {"login": "cy", "password": "wrong", "csrfmiddlewaretoken": "x" * 32}
        address, cookie = f"{web.url}/accounts/login/", {"Cookie": "csrftoken=" + "x" * 32}
        return httpx2.post(address, data=form, headers=cookie, timeout=60, trust_env=False).text

    assert not any("Too many" in attempt(site.webs[0]) for _ in range(5))
    assert "Too many" in attempt(site.webs[1])


@pytest.mark.parametrize(("store", "part"), [("redis", "broker"), ("postgres", "database")])
def test_health_names_the_part_that_is_away(site, store, part):
    getattr(site, store).stop()
    try:
        answer = site.webs[0].health()
    finally:
        getattr(site, store).start()
    assert answer.status_code == 503
    assert [name for name, well in answer.json().items() if not well] == [part]
    until(site.webs[0].is_ready)


def test_chat_goes_on_while_redis_is_away(site, cy):
    site.redis.stop()
    try:
        assert cy.send("Is anyone there?").status_code == 200
        until(lambda: "assistant done" in cy.get(web=1).text)
    finally:
        site.redis.start()
