"""The knockout's rules, with results that the tests make up."""

import math
from collections import Counter
from itertools import chain, count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier import MatchResult, rank
from croupier_tournament.formats.knockout import Knockout


def play(bots, scores_of, sides=2, rank_by="wins", best_of=3):
    """Run a knockout of the seeds "1", "2" and so on. A table's scores of None make it void."""
    knockout = Knockout([str(seed + 1) for seed in range(bots)], sides, rank_by, best_of=best_of)
    results, numbers = [], count(1)

    def result(table):
        assert len(set(table)) == len(table) == sides
        scores = scores_of(table)
        return MatchResult(next(numbers), table, rank(scores or ()), scores or [0] * sides)

    while tables := knockout.next_round(results):
        results.append(list(map(result, tables)))
    merits = knockout.rank(results)
    ranks = dict(zip(merits, rank(list(merits.values())), strict=True))
    return knockout.series(results), ranks


def by_seed(table):
    return [-int(bot) for bot in table]


def at_random(seed, spread):
    random = Random(seed)
    return lambda table: (
        None if random.random() < 0.05 else [random.randrange(spread) for _ in table]
    )


@pytest.mark.parametrize("bots", range(2, 34))
@settings(max_examples=15)
@given(st.integers(1, 6), st.integers(), st.sampled_from([1, 2, 50]))
def test_any_bracket_has_one_champion_and_the_right_byes(bots, best_of, seed, spread):
    series, ranks = play(bots, at_random(seed, spread), best_of=best_of)
    stages = math.ceil(math.log2(bots))
    byes = [(each.stage, int(each.bots[0])) for each in series if len(each.bots) == 1]
    assert sorted(byes) == [(1, seed + 1) for seed in range(2**stages - bots)]
    contested = [each for each in series if len(each.bots) == 2]
    assert len(contested) == bots - 1 + (bots >= 4)
    assert (series[-1].name, series[-1].stage) == ("Final", stages)
    assert [bot for bot in ranks if ranks[bot] == 1] == series[-1].winners
    assert sorted(ranks.values())[:4] == [1, 2, 3, 4][:bots]
    losses = Counter(
        bot
        for each in contested
        for bot in each.bots
        if bot not in each.winners and each.name != "Third place"
    )
    assert losses == {bot: 1 for bot in ranks if ranks[bot] > 1}
    for each in contested:
        [winner] = each.winners
        assert sum(r.wins[r.bots.index(winner)] for r in each.results) >= len(each.results) / 2
        assert len(each.results) <= best_of + 6


def test_the_best_seeds_meet_last():
    series, ranks = play(8, by_seed)
    assert [(each.name, *each.bots) for each in series] == [
        *[("Quarter-final", *pair) for pair in ("18", "45", "27", "36")],
        ("Semi-final", "1", "4"),
        ("Semi-final", "2", "3"),
        ("Third place", "4", "3"),
        ("Final", "1", "2"),
    ]
    assert [ranks[str(seed)] for seed in range(1, 9)] == [1, 2, 3, 4, 5, 5, 5, 5]


def test_the_winner_of_an_upset_takes_the_losers_place_in_the_bracket():
    series, _ = play(8, lambda table: [bot == "8" or -int(bot) for bot in table])
    assert [each.bots for each in series if each.name == "Semi-final"] == [["8", "4"], ["2", "3"]]


def test_a_series_stops_once_it_is_decided_and_the_seats_alternate():
    [series], _ = play(2, by_seed, best_of=7)
    assert [result.bots[0] for result in series.results] == ["1", "2", "1", "2"]
    [series], _ = play(2, lambda table: [1, 0], best_of=7)
    assert (len(series.results), series.winners, series.note) == (7, ["1"], "")


def test_a_level_series_has_extra_pairs_of_matches_and_then_goes_to_the_better_seed():
    [series], ranks = play(2, lambda table: [0, 0])
    assert (len(series.results), ranks) == (9, {"1": 1, "2": 2})
    assert "better seed" in series.note
    outcomes = iter([[0, 0]] * 3 + [[1, 0], [0, 0]])  # The second seed sits first in the fourth.
    [series], _ = play(2, lambda table: next(outcomes))
    assert (series.winners, series.note) == (
        ["2"],
        "It was level after 3 matches, and was settled by 2 more.",
    )


def test_a_series_that_a_lesser_merit_decides_says_so():
    outcomes = iter([[0, 1], [1, 0], [2, 0]])
    [series], _ = play(2, lambda table: next(outcomes), rank_by="score")
    assert series.winners == ["2"]
    assert series.note == "Bots with equal scores were ordered by their wins."
    [series], _ = play(3, by_seed, sides=3)
    assert series.note == "Bots with equal wins were ordered by the sum of their places."


def test_a_series_for_score_is_played_out_and_goes_to_the_higher_total():
    outcomes = iter([{"1": 1, "2": 0}] * 2 + [{"1": 0, "2": 5}])
    [series], _ = play(2, lambda table: list(map(next(outcomes).get, table)), rank_by="score")
    assert (len(series.results), series.winners) == (3, ["2"])


@pytest.mark.parametrize("sides", range(3, 8))
def test_at_larger_tables_the_best_go_through_and_every_table_is_full(sides):
    for bots in range(sides, 42):
        series, ranks = play(bots, by_seed, sides)
        assert [ranks[str(seed + 1)] for seed in range(sides)] == list(range(1, sides + 1))
        assert {len(each.bots) for each in series} <= {1, sides}
        assert all(
            each.winners == sorted(each.bots, key=int)[: len(each.winners)] for each in series
        )
        series, ranks = play(bots, at_random(bots, 3), sides)
        assert sorted(ranks.values())[:sides] == list(range(1, sides + 1))
        for stage in range(1, series[-1].stage):
            through = chain(*(each.winners for each in series if each.stage == stage))
            seated = chain(*(each.bots for each in series if each.stage == stage + 1))
            assert sorted(through) == sorted(seated)
