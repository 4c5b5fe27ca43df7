import sqlite3
from contextlib import closing

import pytest

from croupier.v1 import game_pb2

RULE = """
from croupier import HouseRule, hookimpl
from croupier_dice.liars_dice import LiarsDice

class WildSixes(HouseRule, LiarsDice):
    name = "wild-sixes"

    def wild_faces(self):
        return (6,)

@hookimpl
def register_house_rules():
    return [WildSixes]
"""

BOTS = {"ada": "random", "bob": "random"}


def sql(query, *values):
    with closing(sqlite3.connect("league.db")) as connection, connection:
        return connection.execute(query, values).fetchall()


@pytest.mark.slow
def test_workers_find_what_one_process_does(croupier, league, write):
    write("sixes.py", RULE)
    games = [{"id": "liars-dice", "rules": ["wild-sixes"]}]
    croupier("league", "run", league(BOTS, games, meetings=10_002, plugins=["sixes.py"]))
    sql("UPDATE matches SET places = '[1,1]' WHERE id IN (1, 5000, 5001, 10002)")
    sql("DELETE FROM matches WHERE id = 10001")
    verify = ("replay", "verify", "league.db", "--plugin", "sixes.py", "--workers")
    alone, shared = (croupier.json(*verify, workers, code=1) for workers in (1, 2))
    assert alone == shared
    assert (shared["checked"], shared["dice_checked"]) == (10_001, 9997)
    assert [each["match"] for each in shared["failures"]] == [1, 5000, 5001, 10_002]
    assert "--plugin" in croupier.refusal("replay", "verify", "league.db", "--workers", 2)


def test_actions_are_read_by_the_stored_catalogue(croupier, league):
    croupier("league", "run", league(BOTS, [{"id": "pig"}]))
    ruleset = game_pb2.Ruleset.FromString(sql("SELECT message FROM rulesets")[0][0])
    ruleset.actions.reverse()
    sql("UPDATE rulesets SET message = ?", ruleset.SerializeToString())
    assert croupier.json("replay", "verify", "league.db", code=1)["failed"] == 4
