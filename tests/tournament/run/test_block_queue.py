import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier_tournament.run.block_queue import BlockQueue
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.schedule.round import Round
from croupier_tournament.store.backlog import Backlog

TABLE = st.permutations(range(1, 9)).map(lambda bots: bots[:3])
# Each round has its tables, the first of the old deals that it repeats, and how many it repeats.
ROUND = st.tuples(st.lists(TABLE, min_size=1, max_size=12), st.integers(1, 30), st.integers(0, 12))
LIMITS = st.sets(st.integers(1, 8)), st.integers(1, 20), st.integers(3, 8)


def backlog_of(drawn):
    rounds, first = [], 1
    for tables, deal, repeated in drawn:
        count = min(repeated, len(tables), max(first - deal, 0))
        rounds.append(Round(first, 1, np.array(tables), 0, deal, count))
        first += len(tables)
    empty_store = SimpleNamespace(
        rounds=lambda first: rounds,
        played_among=lambda first, count: [],
        listed_rulesets=lambda: {1},
    )
    return Backlog(empty_store, range(1, 9))


def blocks(queue, launched, size, processes):
    """Yield the match numbers of each block, after checking that it is within every limit."""
    while queue.has_more():
        block = list(queue.block(size))
        deals = [deal for each in block for deal in each.deals]
        assert 0 < len(deals) <= size
        assert len({bot for each in block for bot in each.tables.flat} & launched) <= processes
        assert not launched or len(set(deals)) == len(deals)
        yield [number for each in block for number in each.numbers]


@given(st.lists(ROUND, max_size=5), *LIMITS)
def test_blocks_are_the_schedule_in_order_and_within_every_limit(rounds, launched, size, processes):
    queue = BlockQueue(backlog := backlog_of(rounds), launched, processes, Deadline())
    numbers = [number for block in blocks(queue, launched, size, processes) for number in block]
    assert numbers == list(range(1, backlog.total + 1))


@given(st.lists(ROUND, max_size=5), st.sets(st.integers(1, 8)), *LIMITS)
def test_tables_that_come_back_are_handed_out_again(rounds, slow, launched, size, processes):
    queue, played = BlockQueue(backlog := backlog_of(rounds), launched, processes, Deadline()), []
    for block in blocks(queue, launched, size, processes):
        backlog.store(block[::2])
        backlog.give_back(block)
        queue.end_block([], held_up_by=slow)
        played += block[::2]
    assert sorted(played) == list(range(1, backlog.total + 1))
    assert queue.is_between_rounds


@given(st.lists(ROUND, max_size=5), *LIMITS)
def test_no_deal_comes_twice_in_one_generation(rounds, launched, size, processes):
    queue = BlockQueue(backlog := backlog_of(rounds), launched | {1}, processes, Deadline())
    seen = set()
    while queue.has_more():
        block = list(queue.block(size))
        dealt = {(queue.generation, deal) for part in block for deal in part.deals}
        assert seen.isdisjoint(dealt)
        seen |= dealt
        backlog.store(block[0].numbers[::2])
        queue.end_block(block, held_up_by=())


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


def test_in_a_season_each_version_gets_an_even_share_and_the_newest_goes_first():
    opening = [([(1, 2), (2, 3), (3, 1), (2, 1)], 1, 0)] * 2
    newcomers = [([(bot, 1), (2, bot)], 1, 0) for bot in (4, 5) for _ in range(3)]
    backlog = backlog_of(opening + newcomers)
    backlog.share_evenly()

    assert [backlog.due(at).tables.max() for at in range(8)] == [5, 4, 3, 5, 4, 5, 4, 3]
