"""The Swiss system in `examples`, which proves the hook for formats."""

import ast
import runpy
from collections import Counter
from itertools import chain
from random import Random

import pytest

import croupier as api


@pytest.fixture
def plugin(root):
    return root / "examples/swiss/swiss.py"


def test_it_uses_only_the_public_api(plugin):
    imports = [n for n in ast.walk(ast.parse(plugin.read_text())) if isinstance(n, ast.ImportFrom)]
    [ours] = [each for each in imports if each.module.startswith("croupier")]
    assert ours.module == "croupier"
    assert {name.name for name in ours.names} <= set(api.__all__)


@pytest.mark.parametrize("bots", [2, 3, 5, 8, 13, 16])
def test_no_pair_meets_twice_and_no_bot_has_two_byes(plugin, bots):
    swiss, random, results = (
        runpy.run_path(plugin)["Swiss"](list("abcdefghijklmnop"[:bots]), best_of=1),
        Random(bots),
        [],
    )
    while tables := swiss.next_round(results):
        results.append([api.MatchResult(0, t, random.sample([1, 2], 2), [0, 0]) for t in tables])
    assert len(results) == (bots - 1).bit_length()
    assert set(Counter(frozenset(each.bots) for each in swiss.series(results)).values()) == {1}
    assert all(len(set(chain(*(r.bots for r in round)))) == bots // 2 * 2 for round in results)
    if bots in (8, 16):
        assert [result.bots for result in results[0][:2]] == [
            ["a", swiss.field[bots // 2]],
            ["b", swiss.field[bots // 2 + 1]],
        ]
        points = [merit[0] for merit in swiss.rank(results).values()]
        assert points.count(len(results)) == 1


def test_a_swiss_league_runs_verifies_and_is_drawn(croupier, league, plugin):
    bots = {f"at-{limit}": f"hold-at:limit={limit}" for limit in (1, 9, 12, 15, 20)}
    keys = {"format": "swiss", "best_of": 40, "format_options": {"rounds": 4}}
    result = croupier.json("league", "run", league(bots, plugins=[str(plugin)], **keys))
    [game] = result["games"]
    assert (result["matches"], len(game["byes"])) == (4 * 2 * 40, 4)
    points = Counter(bye["bot"] for bye in game["byes"])
    for each in game["series"]:
        points.update(dict.fromkeys(each["winners"], 1 / len(each["winners"])))
    in_order = [points[row["bot"]] for row in game["standings"]]
    assert (in_order, sum(in_order)) == (sorted(in_order, reverse=True), 12)
    assert not croupier("replay", "verify", "league.db", "--plugin", plugin).stderr
    assert croupier.json("report", "league.db", "--out", "site")["replays"]
    keys["format_options"] = {"rounds": 6}
    refusal = croupier.refusal("league", "run", league(bots, plugins=[str(plugin)], **keys))
    assert "5 bots cannot play 6 rounds" in refusal
