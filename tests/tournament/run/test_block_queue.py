import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier_tournament.run.block_queue import BlockQueue
from croupier_tournament.store.unplayed import UnplayedTables

TABLE = st.tuples(st.integers(0, 30), st.permutations(range(1, 9)).map(lambda bots: bots[:3]))
ROUNDS = st.lists(st.lists(TABLE, min_size=1, max_size=12, unique_by=lambda t: t[0]), max_size=5)


@given(ROUNDS, st.sets(st.integers(1, 8)), st.integers(1, 20), st.integers(3, 8))
def test_blocks_are_the_schedule_in_order_and_within_every_limit(rounds, launched, size, processes):
    pending, count = [], 0
    for round in rounds:
        deals, tables = zip(*round, strict=True)
        numbers = np.arange(count, count := count + len(round))
        deals = np.where(np.array(deals) < numbers[0], deals, numbers)  # An old one, or its own.
        pending.append(UnplayedTables(1, numbers, deals, np.array(tables)))
    queue, numbers = BlockQueue(iter(pending), launched, lambda: 0), []
    while queue.has_more():
        block = list(queue.block(size, processes))
        numbers += [number for each in block for number in each.numbers]
        deals = [deal for each in block for deal in each.deals]
        assert 0 < len(deals) <= size
        assert len({bot for each in block for bot in each.tables.flat} & launched) <= processes
        assert not launched or len(set(deals)) == len(deals)
    assert numbers == list(range(count))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_deadline_stops_a_league_with_every_pair_and_seat_even(croupier, league, workers):
    file = league({"a": "random", "b": "baseline", "c": "hold-at"}, meetings=300_000)
    done = croupier("league", "run", file, "--until", "4s", "--workers", workers)
    assert "stopped between rounds" in done.stderr
    with closing(sqlite3.connect("league.db")) as db:
        counts = db.execute("SELECT count(*) FROM matches GROUP BY bots").fetchall()
    assert (len(counts), len(set(counts))) == (6, 1)


def test_no_more_bots_are_alive_at_once_than_processes_allows(croupier, league, write, tmp_path):
    source = f"""
        import fcntl, itertools

        for alive in itertools.count(1):
            slot = open(f"{tmp_path}/slot-{{alive}}", "w")
            try:
                fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except OSError:
                pass

        def choose(turn, n):
            return "hold"
    """
    write("bot.py", source)
    result = croupier.json(
        "league", "run", league({"a": "bot.py:n=1|2|3|4"}, meetings=2, processes=3)
    )
    assert result["matches"] == 12
    assert 2 <= len(list(tmp_path.glob("slot-*"))) <= 3
