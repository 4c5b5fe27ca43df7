import csv
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

CLASS = {"ada": "fragile", "bo": "plain", "cy": "plain", "di": "plain"}


def suspensions(league):
    [game] = league["games"]
    return [(each["bot"], each["rivals"], each["reason"]) for each in game["suspensions"]]


def test_a_rival_that_resubmits_to_crash_a_bot_wins_only_its_own_matches(
    croupier, handshake, outcomes, faults_by_rival
):
    def run(kinds, meetings, db="league.db"):
        file = handshake(kinds, trusted=False, meetings=meetings)
        return croupier.json("league", "run", file, "--db", db)

    run(CLASS, 30)
    run(CLASS | {"di": "provoker"}, 30)
    assert suspensions(run(CLASS | {"di": "provoker"}, 40)) == [("ada", ["di"], "streak")]
    assert faults_by_rival("ada") == {("di", "crash"): 10, ("di", "suspension"): 30}
    run(CLASS | {"di": "provoker"}, 40, "fresh.db")
    assert outcomes() == outcomes("fresh.db")

    assert suspensions(run({"ada": "fragile", "bo": "plain", "cy": "plain"}, 50)) == []
    assert not faults_by_rival("ada")


def test_most_of_a_class_together_cannot_suspend_a_bot_against_the_rest(
    croupier, handshake, faults_by_rival
):
    kinds = dict.fromkeys("abcdefg", "provoker") | {"victim": "fragile", "z": "plain"}
    croupier("league", "run", handshake(kinds, meetings=12))
    assert faults_by_rival("victim") == {
        (rival, cause): times
        for rival in "abcdefg"
        for cause, times in (("crash", 10), ("suspension", 2))
    }


@pytest.mark.parametrize("seats", [3, 4])
def test_at_larger_tables_a_bot_forfeits_only_where_its_provoker_sits(
    croupier, handshake, faults_by_rival, seats
):
    kinds = CLASS | {"ed": "plain"}
    for di, meetings in (("plain", 40), ("provoker", 40), ("provoker", 80)):
        croupier("league", "run", handshake(kinds | {"di": di}, seats, meetings=meetings))
    faults = faults_by_rival("ada")
    assert {key[-1] for key in faults} == {"crash", "suspension"}
    assert all("di" in key for key in faults)


@pytest.mark.parametrize(("rivals", "faults"), [(1, 10), (3, 10), (5, 10), (8, 16)])
def test_a_bot_that_never_works_is_suspended_after_its_opening_matches(
    croupier, handshake, rivals, faults
):
    kinds = dict.fromkeys("abcdefgh"[:rivals], "plain") | {"dead": "dead"}
    [game] = croupier.json("league", "run", handshake(kinds, meetings=20))["games"]
    assert game["standings"][-1]["faults_by_cause"] == {
        "crash": faults,
        "suspension": 20 * rivals - faults,
    }


def test_forfeits_are_played_again_when_their_cause_no_longer_holds(
    croupier, handshake, outcomes, faults_by_rival
):
    """`ada` faults against all but a provoker, so she is suspended until one enters."""
    kinds = {"ada": "lonely", "bo": "plain", "cy": "plain"}
    before = croupier.json("league", "run", handshake(kinds, meetings=12))
    assert suspensions(before) == [("ada", [], "opening")]
    first_outcomes = outcomes()

    file = handshake(kinds | {"di": "provoker"}, meetings=12)
    after = croupier.json("league", "run", file)
    assert suspensions(after) == [("ada", ["bo"], "streak"), ("ada", ["cy"], "streak")]
    assert faults_by_rival("ada")["bo", "crash"] == 10
    croupier("league", "run", file, "--db", "fresh.db")
    assert outcomes() == outcomes("fresh.db")

    croupier("league", "run", handshake(kinds, meetings=12))
    assert outcomes() == first_outcomes
    assert croupier.json("replay", "verify", "league.db", "--plugin", "handshake.py")["failed"] == 0


def test_the_author_is_told_which_faults_caused_a_suspension(croupier, handshake):
    done = croupier("league", "run", handshake(CLASS | {"di": "provoker"}, meetings=12))
    croupier("league", "handback", "league.db", "--out", "back")
    with Path("back/ada/faults.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    crashes = ", ".join(row["match"] for row in rows if row["cause"] == "crash")
    why = f"for faulting in 10 matches in a row ({crashes})"
    assert [row["detail"] for row in rows[10:]] == [f"suspended against a rival {why}"] * 2
    assert f"ada is suspended against di {why}." in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_pairing_has_a_budget_of_timeouts_and_the_standings_show_what_they_cost(
    croupier, league, write, workers
):
    source = """
        import time

        def choose(turn):
            # The second of each round's matches against `cy`, in every other round.
            time.sleep(600 if turn.match % 12 == 4 else 0)
            return "hold"
    """
    write("ada.py", source)
    bots = {"ada": "ada.py", "bo": "random", "cy": "random"}

    def run(**keys):
        file = league(bots, [{"id": "pig"}], meetings=60, move_seconds=1, **keys)
        result = croupier.json("league", "run", file, "--workers", workers)
        faults = [
            (line["match"], line["bots"][1 - fault["seat"]], fault["cause"])
            for line in croupier.exported()
            for fault in line.get("faults", ())
        ]
        return result, faults

    result, faults = run()
    assert faults[:5] == [(match, "cy", "timeout") for match in (4, 16, 28, 40, 52)]
    assert Counter(each[1:] for each in faults[5:]) == {("cy", "suspension"): 42}
    assert result["games"][0]["suspensions"] == [
        {"bot": "ada", "rivals": ["cy"], "reason": "timeouts", "faults": [4, 16, 28, 40, 52]}
    ]
    thinking = result["thinking"]["ada"]
    assert 5 < thinking["lost_seconds"] < thinking["seconds"]
    assert "lost to failures" in croupier("league", "standings", "league.db").stdout

    _, faults = run(timeouts_a_pairing=6)
    assert Counter(each[1:] for each in faults) == {("cy", "timeout"): 6, ("cy", "suspension"): 38}


def test_in_a_league_of_format_1_only_the_unjust_forfeits_are_played_again(
    croupier, data, faults_by_rival
):
    """The first release suspended `dead` rightly, and `ada` when `zed` resubmitted to crash her."""
    shutil.copytree(data / "format-1-suspensions", ".", dirs_exist_ok=True)
    before = {line["match"]: line for line in croupier.exported()}
    dead = faults_by_rival("dead")
    assert faults_by_rival("ada")["bo", "suspension"] == 4

    assert "some matches are played again" in croupier("league", "run", "league.toml").stderr
    ada = faults_by_rival("ada")
    assert {key: times for key, times in ada.items() if key[1] != "crash"} == {
        ("zed", "suspension"): 6
    }
    assert faults_by_rival("dead") == dead
    for line in croupier.exported():
        if line != (old := before[line["match"]]):
            forfeited = [old["bots"][f["seat"]] for f in old["faults"] if f["step"] == 0]
            assert "ada" in forfeited
    assert croupier.json("league", "run", "league.toml")["played"] == 0


def test_void_matches_do_not_save_a_bot_from_suspension(croupier, league, write, pig_rule):
    rule = pig_rule("brittle", "def points(self, faces): return sum(faces) // (faces != (6, 6))")
    write("dead.py", "def choose(turn): return 'fold'")
    bots = dict.fromkeys("abcdefghijkl", "hold-at") | {"dead": {"use": "dead.py", "trusted": True}}
    games = [{"id": "pig", "rules": ["brittle"], "options": {"goal": 60}}]
    result = croupier.json("league", "run", league(bots, games, plugins=[rule]))
    assert result["games"][0]["void"] > 50
    assert suspensions(result) == [("dead", [], "opening")]


def test_a_match_that_is_played_after_a_migration_is_under_the_new_rules(
    croupier, handshake, faults_by_rival
):
    """The marker makes every match that is still to be played a gap in a league of format 1."""
    file = handshake({"ada": "fragile", "bo": "provoker", "cy": "plain"}, meetings=40)
    Path("fuse").write_bytes(bytes(250))
    croupier("league", "run", file, code=130)
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("INSERT INTO settings VALUES ('last_match_of_format_1', 120)")
    croupier("league", "run", file)
    assert faults_by_rival("ada") == {("bo", "crash"): 10, ("bo", "suspension"): 30}


def test_a_match_that_ends_before_a_bots_first_turn_does_not_show_that_it_works(
    croupier, league, write
):
    write("dead.py", "def choose(turn): return 'fold'")
    bots = dict.fromkeys("abcdefghijkl", "hold-at") | {"dead": {"use": "dead.py", "trusted": True}}
    result = croupier.json("league", "run", league(bots, [{"id": "pig", "options": {"goal": 15}}]))
    assert suspensions(result) == [("dead", [], "opening")]
    assert len(result["games"][0]["suspensions"][0]["faults"]) < 24
