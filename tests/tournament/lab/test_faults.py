import pytest

from croupier.engine.faults import Cause, Fault
from croupier_tournament.lab.faults import FaultLog, FaultyBotError


def every_other_match(cause):
    faults = FaultLog(["ada", "field"])
    for match in range(1, 101):
        faults.note(match, (1, 0, 1), [Fault(2, 1, cause, "late")] * (match % 2))
    return faults


def test_scattered_faults_end_play_only_if_each_costs_a_wait():
    listed = every_other_match(Cause.ILLEGAL).listed()
    assert listed == [{"bot": "field", "matches": 50, "latest": "illegal in match 99: late"}]
    with pytest.raises(FaultyBotError, match=r"`field` ran out of time in 30 matches .* match 59"):
        every_other_match(Cause.TIMEOUT)
