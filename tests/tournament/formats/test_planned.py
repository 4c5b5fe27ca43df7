"""The round robin and the gauntlet, asked round by round as any other format is."""

from collections import Counter
from itertools import chain

import pytest

from croupier import MatchResult, rank
from croupier_tournament.formats.planned import Gauntlet, RoundRobin


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize("against", [[], ["a", "b"]])
def test_the_rounds_are_those_that_a_league_schedules_all_at_once(croupier, league, seats, against):
    field = list("abcde")
    format = (Gauntlet if against else RoundRobin)(field, seats, meetings=6, against=against)
    results = []
    while tables := format.next_round(results):
        results.append([MatchResult(0, bots, rank(bots), [0] * seats) for bots in tables])
    games = [{"id": "pig", "options": {"goal": 10}, "seats": seats}]
    keys = {"format": format.name, "meetings": 6, "against": against}
    croupier("league", "run", league(dict.fromkeys(field, "random"), games, **keys))
    played = Counter(tuple(line["bots"]) for line in croupier.exported())
    assert Counter(tuple(result.bots) for result in chain(*results)) == played
    merits = format.rank(results)
    assert (merits["e"], merits["a"]) == (1, 0)
