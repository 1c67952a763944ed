"""The replies in model_written/ are model-written: each is a model's answer to one request below.

The model saw that request alone. None of them came through the Claude API.
"""

from pathlib import Path

from compaction import facts, tidying
from compaction.memory import Section, Trigger
from compaction.outcomes import Signal
from tests.engine.build import chat, setup, snapshot
from tests.engine.scripted import Scripted

FOLDER = Path(__file__).with_name("model_written")
TRIP = (FOLDER / "trip.txt").read_text().strip().split("\n--\n")


def answering(name):
    return setup(summariser=Scripted((FOLDER / f"{name}.json").read_text()))


def values(changes, known=()):
    return {fact.subject: fact.value for fact in facts.apply(known, changes)}


def test_a_reading_for_facts_is_accepted_with_the_latest_value():
    outcome = facts.read(snapshot(chat(*TRIP[:14])), answering("facts"), after=-1)
    assert not outcome.error and not outcome.refusals
    assert "2500" in values(outcome.changes)["budget"]


def test_a_first_tidy_follows_its_focus_and_revives_nothing():
    outcome = tidying.tidy(
        snapshot(chat(*TRIP[:14])),
        answering("first-tidy"),
        Trigger.MANUAL,
        facts_read_through=-1,
        focus="keep the travel times",
    )
    summary = outcome.compaction.summary
    assert not outcome.refusals and any("Sintra" in line.text for line in summary)
    assert not any(line.section in (Section.OPEN_TASKS, Section.NEXT_STEP) for line in summary)


def test_a_rework_settles_the_correction_that_caused_it():
    first = tidying.tidy(
        snapshot(chat(*TRIP[:14])),
        setup(summariser=Scripted()),
        Trigger.MANUAL,
        facts_read_through=-1,
    )
    known = facts.apply((), first.changes)
    outcome = tidying.tidy(
        snapshot(chat(*TRIP), first.compaction, facts=known),
        answering("rework"),
        Trigger.CORRECTIONS,
        facts_read_through=12,
        signals=[Signal(Trigger.CORRECTIONS, 2, 2, True, (17,))],
    )
    assert any("Ribeira" in line.text for line in outcome.compaction.summary)
    assert "2500" in values(outcome.changes, known)["budget"]
