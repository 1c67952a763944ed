"""Long work rests during a turn. The clock is a fake one."""

import os

import pytest

from chatapp import priority
from chatapp.priority import TURN_SECONDS, Pace


class Clock:
    now, slept = 1000.0, 0.0

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now, self.slept = self.now + seconds, self.slept + seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(priority, "time", clock := Clock())
    return clock


def turn_at(pace, when):
    pace.signal.touch()
    os.utime(pace.signal, (when, when))


def test_it_rests_for_what_is_left_of_a_turn_and_not_otherwise(clock, tmp_path):
    pace = Pace(tmp_path / "signal")
    pace.give_way()
    turn_at(pace, clock.now - 5)
    pace.give_way()
    assert not clock.slept
    turn_at(pace, clock.now - 0.1)
    pace.give_way()
    assert clock.slept == pytest.approx(TURN_SECONDS - 0.1, abs=1e-5)


@pytest.mark.parametrize("skew", [0, 3600])
def test_endless_turns_or_a_wrong_clock_leave_it_half_of_the_time(clock, tmp_path, skew):
    pace = Pace(tmp_path / "signal")
    for _ in range(1000):
        turn_at(pace, clock.now + skew)
        pace.give_way()
        clock.now += 0.01
    assert 9 < clock.slept <= 10 + TURN_SECONDS


def test_a_message_and_a_regeneration_each_give_the_signal(ann):
    signal = Pace().signal
    signal.unlink(missing_ok=True)
    reply = ann.say("Hello")
    signal.unlink()
    ann.do(f"m/{reply.pk}/regenerate/")
    assert signal.exists()
