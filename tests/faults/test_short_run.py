import pytest

from tests.faults.run import Plan, run


@pytest.mark.parametrize(("scaled", "kinds"), [(False, 4), (True, 7)], ids=["embedded", "scaled"])
def test_nothing_is_lost_or_doubled(scaled, kinds):
    brisk = {"period": 8, "stall_seconds": 3, "reading_seconds": 0.5}
    report = run(Plan(scaled, turns=100, chats=8, rounds=1, **brisk))
    assert not report.violations
    assert report.figures["turns acknowledged"] >= 100
    assert len(report.figures["faults"]) == kinds
    assert report.figures["tidies"]
    assert report.figures["replies"]["failed interrupted"]
