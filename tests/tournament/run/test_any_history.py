"""However a league got to where it is, it ends as a fresh league of the same bots would."""

import sqlite3
import tempfile
from collections import Counter
from contextlib import chdir, closing, suppress
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from croupier_tournament import read_standings, run_league

NAMES = "abcdefg"
KINDS = st.sampled_from(["plain", "provoker", "fragile", "dead", "lonely", "seat-shy"])


def suspended(league):
    [game] = league["games"]
    return [(each["bot"], each["rivals"], each["reason"]) for each in game["suspensions"]]


class LeagueHistory(RuleBasedStateMachine):
    """Edits a league file, and runs or interrupts the league, in any order."""

    def __init__(self, write_league, outcomes):
        super().__init__()
        self.write_league, self.outcomes = write_league, outcomes
        self.folder = chdir(tempfile.mkdtemp(dir=Path.cwd()))
        self.folder.__enter__()
        self.earlier_versions = []

    def teardown(self):
        self.folder.__exit__()

    @initialize(kinds=st.lists(KINDS, min_size=2, max_size=4), meetings=st.integers(4, 14))
    def begin(self, kinds, meetings):
        self.bots, self.meetings = dict(zip(NAMES, kinds, strict=False)), meetings

    @precondition(lambda self: len(self.bots) < len(NAMES))
    @rule(data=st.data(), kind=KINDS)
    def add(self, data, kind):
        self.bots[data.draw(st.sampled_from([n for n in NAMES if n not in self.bots]))] = kind

    @rule(data=st.data(), kind=KINDS)
    def change(self, data, kind):
        name = data.draw(st.sampled_from(sorted(self.bots)))
        self.earlier_versions.append((name, self.bots[name]))
        self.bots[name] = kind

    @precondition(lambda self: self.earlier_versions)
    @rule()
    def change_back(self):
        self.bots.update([self.earlier_versions.pop()])

    @precondition(lambda self: len(self.bots) > 2)
    @rule(data=st.data())
    def remove(self, data):
        name = data.draw(st.sampled_from(sorted(self.bots)))
        self.earlier_versions.append((name, self.bots.pop(name)))

    @precondition(lambda self: self.meetings < 24)
    @rule(more=st.integers(1, 6))
    def raise_meetings(self, more):
        self.meetings += more

    @rule(decisions=st.integers(0, 800))
    def stop(self, decisions):
        Path("fuse").write_bytes(bytes(decisions))
        with suppress(KeyboardInterrupt):
            run_league(self.league_file())
        Path("fuse").unlink(missing_ok=True)

    @rule()
    def run(self):
        league = run_league(file := self.league_file())
        fresh = run_league(file, fresh_db := Path(tempfile.mkdtemp(dir=Path.cwd()), "fresh.db"))
        seatings = Counter()
        for (bots, _), times in self.outcomes().items():
            seatings[bots] += times
        assert seatings == dict.fromkeys(permutations(self.bots, 2), (self.meetings + 1) // 2)
        assert (league["matches"], league["unplayed"]) == (seatings.total(), 0)
        assert suspended(league) == suspended(fresh)
        assert self.outcomes() == self.outcomes(fresh_db)

    @precondition(lambda self: Path("league.db").exists())
    @invariant()
    def nothing_counts_twice(self):
        with closing(sqlite3.connect("league.db")) as db:
            [[rows, deals]] = db.execute("SELECT count(*), count(DISTINCT deal) FROM results")
        assert rows == 2 * deals == 2 * read_standings("league.db")["matches"]
        seatings = Counter(bots for bots, _ in self.outcomes().elements())
        assert max(seatings.values(), default=0) <= (self.meetings + 1) // 2

    def league_file(self):
        return self.write_league(self.bots, meetings=self.meetings)


@pytest.mark.slow
def test_no_history_changes_a_leagues_schedule_or_its_suspensions(handshake, outcomes):
    run_state_machine_as_test(
        lambda: LeagueHistory(handshake, outcomes),
        settings=settings(max_examples=30, stateful_step_count=15),
    )
