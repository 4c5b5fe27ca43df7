import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from croupier.v1.game_pb2 import Replay


@pytest.fixture
def db(croupier, league):
    croupier("league", "run", league({"ada": "baseline", "bob": "random"}, [{"id": "liars-dice"}]))
    return "league.db"


def sql(query, *values):
    with closing(sqlite3.connect("league.db")) as connection, connection:
        return connection.execute(query, values).fetchall()


def test_a_match_is_told_in_full_or_as_one_seat_saw_it(croupier, db):
    line = croupier.exported()[0]
    ada, bob = (" ".join(map(str, step["roll"])) for step in line["steps"][:2])
    whole = croupier("replay", "show", db, 1).stdout
    seen = croupier("replay", "show", db, 1, "--seat", 1).stdout
    assert f"1  ada rolled {ada} in secret\n    2  bob rolled {bob} in secret" in whole
    assert f"1  ada rolled 5 dice in secret\n    2  bob rolled {bob} in secret" in seen
    assert f"3  ada played {line['steps'][2]['action']}" in seen
    assert seen.index("challenge") < seen.index(ada)
    assert f"The winner is {line['bots'][line['places'].index(1)]}." in whole


def test_a_fault_is_shown_at_its_step_and_its_detail_to_no_other_seat(croupier, league, write):
    write("bot.py", "def choose(turn): raise ValueError('my dice are sixes')")
    bots = {"ada": "bot.py", "bob": "baseline", "cat": "baseline"}
    croupier("league", "run", league(bots, [{"id": "liars-dice"}], meetings=2))
    whole = croupier("replay", "show", "league.db", 1).stdout.splitlines()
    assert "ada faulted (crash: ValueError: my dice are sixes (bot.py, line 1))" in whole[4]
    assert whole[5].startswith("    3  ada played")
    assert "sixes" not in croupier("replay", "show", "league.db", 1, "--seat", 1).stdout
    faulted = croupier.json("replay", "list", "league.db", "--faults", "--bot", "cat")
    assert [each["bots"] for each in faulted] == [["ada", "cat"], ["cat", "ada"]]
    assert "ada (place 2, crash)" in croupier("replay", "list", "league.db", 1).stdout


def test_an_export_verifies_and_holds_the_secret_only_once_closed(croupier, db, write):
    announced = croupier.json("league", "standings", db)["secret_hash"]
    assert not any("secret" in line for line in croupier.exported())
    write("open.jsonl", croupier("replay", "export", db).stdout)
    assert croupier.json("check", "transcripts", "open.jsonl")["dice_checked"] == 0

    secret = croupier.json("league", "close", db)["secret"]
    assert hashlib.sha256(bytes.fromhex(secret)).hexdigest() == announced
    write("closed.jsonl", croupier("replay", "export", db).stdout)
    report = croupier.json("replay", "verify", "closed.jsonl")
    assert (report["dice_checked"], report["failed"], report["secret_hashes"]) == (
        4,
        0,
        [announced],
    )

    first, second, third, _ = croupier.exported()
    for lines, reason in (
        ([third | {"steps": second["steps"]}], "the secret gives"),
        ([third | {"secret": "0" * 32}], "does not match its `secret_hash`"),
        ([first | {"match": 3}], "not the deal that it was due"),
        ([third, third], "not above"),
    ):
        write("forged.jsonl", "\n".join(map(json.dumps, lines)))
        [failure] = croupier.json("replay", "verify", "forged.jsonl", code=1)["failures"]
        assert failure["match"] == 3
        assert reason in failure["reason"]


def test_a_die_changed_in_the_database_is_caught(croupier, db):
    assert croupier.json("replay", "verify", db)["dice_checked"] == 4
    replay = Replay.FromString(sql("SELECT replay FROM matches WHERE id = 2")[0][0])
    replay.steps[9] = replay.steps[9] % 6 + 1
    sql("UPDATE matches SET replay = ? WHERE id = 2", replay.SerializeToString())
    assert "match 2, step 2: the secret gives" in croupier("replay", "verify", db, code=1).stdout
    assert croupier.json("replay", "verify", db, 1)["failed"] == 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("places = '[1,1]'", "differs from the replay's"),
        ("bots = '[2,1]'", "not those in the schedule"),
        ("replay = x'ff'", "is damaged"),
        ("replay = 7", "is damaged"),
        ("replay = x''", "does not fit"),
        ("ruleset = 9", "not those in the schedule"),
        (
            "(places, replay) = (SELECT places, replay FROM matches WHERE id = 1)",
            "deal 1, which is not the deal that it was due",
        ),
    ],
)
def test_a_changed_row_is_caught(croupier, db, change, reason):
    sql(f"UPDATE matches SET {change} WHERE id = 3")
    [failure] = croupier.json("replay", "verify", db, code=1)["failures"]
    assert failure["match"] == 3
    assert reason in failure["reason"]
    assert "match 3" in croupier.refusal("replay", "show", db, 3)


def test_a_league_is_read_without_its_plugin_and_never_runs_it(croupier, league, write, data):
    write("odd.py", "open('ran', 'w').close()\n" + (data / "odd_games.py").read_text())
    file = league({"a": "random", "b": "random"}, [{"id": "pennies"}], plugins=["odd.py"])
    croupier("league", "run", file)
    Path("ran").unlink()
    assert "6  b played show" in croupier("replay", "show", "league.db", 1).stdout
    assert len(croupier.exported()) == croupier.json("league", "standings", "league.db")["matches"]
    assert "--plugin" in croupier.refusal("replay", "verify", "league.db")
    assert "--plugin" in croupier.refusal("replay", "show", "league.db", 1, "--seat", 0)
    assert not Path("ran").exists()
    told = croupier("replay", "show", "league.db", 1, "--seat", 1, "--plugin", "odd.py").stdout
    assert "a chose in secret" in told


def test_a_match_seat_or_bot_that_is_not_there_is_bad_input(croupier, db):
    assert "has no match 5" in croupier.refusal("replay", "show", db, 5)
    assert "has no match" in croupier.refusal("replay", "export", db, 10**30)
    assert "has seats 0 to 1, not 2" in croupier.refusal("replay", "show", db, 1, "--seat", 2)
    assert "did you mean `ada`" in croupier.refusal("replay", "list", db, "--bot", "adda", "--json")


def test_damage_is_reported_by_the_commands_that_read_no_replays(croupier, db):
    sql("UPDATE matches SET bots = '[1,9]' WHERE id = 1")
    assert "match 1: its ruleset or its bots" in croupier.refusal("replay", "list", db)
    sql("UPDATE rounds SET tables = x'01'")
    assert "the file is damaged" in croupier.refusal("league", "standings", db)


@pytest.mark.parametrize("line", [0, 2])
@pytest.mark.slow
def test_taking_the_secret_from_a_line_does_not_hide_a_changed_die(croupier, league, write, line):
    croupier("league", "run", league({"a": "random", "b": "random"}, [{"id": "drop-dead"}]))
    croupier("league", "close", "league.db")
    lines = croupier.exported()
    del lines[line]["secret"]
    steps = lines[line]["steps"]
    steps[-1]["roll"] = [7 - face for face in steps[-1]["roll"]]  # Twos and fives change places.
    file = write("export.jsonl", "\n".join(map(json.dumps, lines)))
    assert f"match {line + 1}, step" in croupier("replay", "verify", file, code=1).stdout
    del lines[line]["secret_hash"]
    file = write("export.jsonl", "\n".join(map(json.dumps, lines)))
    assert "not checked in 1 match" in croupier("replay", "verify", file).stdout


@pytest.mark.slow
def test_a_match_in_an_export_can_be_shown_and_once_closed_asked(croupier, league, write):
    croupier("league", "run", league({"a": "random", "b": "random"}, [{"id": "liars-dice"}]))
    file = write("export.jsonl", croupier("replay", "export", "league.db").stdout)
    for words in (["2", "--seat", 1], []):
        told = {croupier("replay", "show", each, *words).stdout for each in (file, "league.db")}
        assert len(told) == 1
    assert "no match 9" in croupier.refusal("replay", "show", file, 9)
    assert "closed league" in croupier.refusal("replay", "ask", file, 2, 3, "random")
    croupier("league", "close", "league.db")
    file = write("export.jsonl", croupier("replay", "export", "league.db").stdout)
    asked = croupier.json("replay", "ask", file, 2, 3, "random")
    assert asked["answer"] == asked["recorded"]


def test_list_reads_an_export_as_it_does_a_database(croupier, league, write):
    write("ada.py", "def choose(turn): raise ValueError")
    bots = {"ada": {"use": "ada.py", "trusted": True}, "bo": "random", "cy": "random"}
    croupier("league", "run", league(bots))
    export = write("league.jsonl", croupier("replay", "export", "league.db").stdout)
    for options in ([], [3], ["--bot", "CY"], ["--faults"]):
        stored = croupier.json("replay", "list", "league.db", *options)
        assert stored
        assert croupier.json("replay", "list", export, *options) == (
            [entry | {"superseded": None} for entry in stored]
        )
    assert (
        croupier("replay", "list", export).stdout == croupier("replay", "list", "league.db").stdout
    )
    assert "did you mean `ada`" in croupier.refusal("replay", "list", export, "--bot", "adda")
    assert "has no match 99" in croupier.refusal("replay", "list", export, 99)
    write(export, export.read_text() + "{")
    assert "line 13: not JSON" in croupier.refusal("replay", "list", export, "--json")
