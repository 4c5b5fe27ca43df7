from pathlib import Path
from random import Random

import numpy as np
import pytest

from croupier import InputError
from croupier_tournament.review.luck import _estimate, results_without_luck
from croupier_tournament.standings.scores import Bounds
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader


def _share(deals):
    numbers, results = np.array([(n, each) for n, deal in enumerate(deals) for each in deal]).T
    return _estimate(numbers, results, np.zeros_like(results), Bounds(0, 1))


def shares(host):
    with Store.reading(Path("league.db")) as store:
        return results_without_luck(host, ReplayReader(store))


def test_the_interval_is_narrower_and_holds_the_exact_share(croupier, league, host):
    bots = {"twenty": "hold-at:limit=20", "ten": "hold-at:limit=10"}
    games = [{"id": "pig"}, {"id": "pig", "options": {"goal": 201}, "rules": ["one-die"]}]
    [pig, _] = croupier.json("league", "run", league(bots, games, meetings=300))["games"]
    [table] = shares(host).values()
    low, high = table["twenty"].interval
    raw_low, raw_high = pig["standings"][0]["win_share_interval"]
    assert low < 0.567352 < high
    assert high - low < (raw_high - raw_low) / 3
    assert table["twenty"].mean + table["ten"].mean == pytest.approx(1)


def test_forfeits_count_and_matches_of_withdrawn_bots_do_not(croupier, league, write, host):
    write("broken.py", "def choose(turn): return 'nonsense'")
    bots = {"sound": "hold-at", "broken": {"use": "broken.py", "trusted": True}}
    croupier("league", "run", league(bots | {"gone": "random"}, meetings=60))
    croupier("league", "run", league(bots, meetings=60))
    [table] = shares(host).values()
    assert table.keys() == {"sound", "broken"}
    assert table["sound"].mean > 0.95


@pytest.mark.parametrize(
    ("game", "error"),
    [
        ({"id": "pig", "seats": 3}, "only for two seats; `croupier learn`"),
        ({"id": "horses"}, "no values"),
    ],
)
def test_a_league_that_has_none_says_why(croupier, league, host, game, error):
    croupier("league", "run", league(dict.fromkeys("abc", "random"), [game]))
    with pytest.raises(InputError, match=error):
        shares(host)


@pytest.mark.parametrize("deals", [5, 50])
def test_intervals_keep_their_promise_when_a_deals_matches_agree(deals):
    rng = Random(0)
    leagues = [[[rng.gauss(0.5, 0.15)] * 2 for _ in range(deals)] for _ in range(1000)]
    covered = sum(low <= 0.5 <= high for _, (low, high) in map(_share, leagues))
    assert 935 < covered < 990


def test_one_deal_says_nothing():
    assert _share([[1.2, 1.1]]) == (1, (0, 1))
