import shutil
import sqlite3
from contextlib import closing

import pytest

BOTS = {"ada": "random", "bo": "baseline", "cy": "hold-at:limit=10"}
FROM_EXPORT = ("league", "standings", "league.jsonl", "--manifest", "manifest.json")


@pytest.fixture
def same_standings(croupier, publish):
    """Check that the export gives all of the database's standings that are public."""

    def same_standings(*options):
        publish()
        stored = croupier.json("league", "standings", "league.db", *options)
        exported = croupier.json(*FROM_EXPORT, *options)
        absent = exported["absent"]
        assert [each["bot"] for each in absent] == [each["bot"] for each in stored["absent"]]
        private = {"thinking": dict.fromkeys(stored["thinking"]), "incidents": [], "changes": []}
        assert exported == stored | private | {"absent": absent}
        return exported

    return same_standings


@pytest.mark.parametrize("sample", ["format-1", "format-1-suspensions"])
def test_a_released_database_gives_the_same_standings(data, same_standings, sample):
    shutil.copy(data / sample / "league.db", ".")
    assert same_standings()["matches"] > 0


def test_so_do_faults_void_matches_and_bots_that_left(croupier, eventful, same_standings):
    assert not same_standings()["closed"]
    croupier("league", "close", "league.db")
    assert same_standings()["closed"]


def test_so_does_an_unfinished_gauntlet_with_a_suspension(croupier, league, write, same_standings):
    write("dead.py", "def choose(turn): raise ValueError")
    bots = BOTS | {"dead": {"use": "dead.py", "trusted": True}}
    croupier("league", "run", league(bots, against=["bo"], meetings=30))
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("DELETE FROM matches WHERE id % 30 = 0")
    standings = same_standings("--without-luck")
    assert (standings["against"], standings["unplayed"]) == (["bo"], 3)
    assert [each["bot"] for each in standings["games"][0]["suspensions"]] == ["dead"]


def test_the_text_and_the_csv_are_the_same(croupier, league, publish):
    croupier("league", "run", league(BOTS))
    publish()
    for options in ([], ["--csv"]):
        stored = croupier("league", "standings", "league.db", *options).stdout
        assert croupier(*FROM_EXPORT, *options).stdout == stored


def test_an_export_that_differs_gives_no_standings(croupier, league, publish, save):
    croupier("league", "run", league(BOTS))
    first, *rest = publish()
    for lines in (rest, [first, first, *rest], [first | {"places": first["places"][::-1]}, *rest]):
        done = croupier("league", "standings", save(lines), "--manifest", "manifest.json", code=1)
        assert done.stdout == ""
        assert "differs from the manifest" in done.stderr
        assert "match 1" in done.stderr


def test_the_wrong_kind_of_file_is_named(croupier, league, publish):
    croupier("league", "run", league(BOTS))
    publish()
    croupier("league", "handback", "league.db", "--out", "back")
    assert "add --manifest" in croupier.refusal("league", "standings", "league.jsonl")
    for file, complaint in [("league.db", "is a database"), ("back/bo/replays.jsonl", "handback")]:
        assert complaint in croupier.refusal("league", "standings", file, *FROM_EXPORT[3:])


def test_a_dropped_ruleset_is_exported_but_does_not_count(croupier, league, same_standings):
    croupier("league", "run", league(BOTS, [{"id": "liars-dice"}, {"id": "pig"}]))
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("INSERT INTO settings VALUES ('dropped_rulesets', '[1]')")
    assert [game["game"] for game in same_standings()["games"]] == ["pig"]
    croupier("league", "handback", "league.db", "--out", "back")
    for file, matches in [("league.jsonl", 4 + 12), ("back/bo/replays.jsonl", 8)]:
        assert croupier.json("replay", "verify", file, *FROM_EXPORT[3:])["checked"] == matches
