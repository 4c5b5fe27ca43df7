import json
import os
import pty
import random
import re
import signal
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

BOTH = [{"id": "pig", "rules": ["one-die"], "options": {"goal": 30}}, {"id": "liars-dice"}]
WHIMSICAL = "def choose(turn):\n    return turn.rng.choice(turn.legal[:3] + turn.legal[-1:])"


def stored(db="league.db", table="matches"):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as c:
        return c.execute(f"SELECT * FROM {table}").fetchall()
    return []


def test_a_seed_gives_the_same_matches_in_process_and_over_grpc(croupier, league, write):
    write("bot.py", WHIMSICAL)
    for db, trusted in (("local.db", True), ("remote.db", False)):
        bot = {"use": "bot.py", "trusted": trusted}
        file = league({"a": bot, "b": bot, "c": "baseline"}, BOTH, meetings=200)
        croupier("league", "run", file, "--db", db)
    assert stored("local.db") == stored("remote.db")
    assert len(stored("local.db")) == 1200
    assert not any("faults" in line for line in croupier.exported("remote.db"))


def test_the_order_of_the_bots_changes_nothing_and_the_seed_everything(
    croupier, croupier_process, league
):
    bots = {"a": "random", "b": "baseline", "c": "hold-at"}
    croupier("league", "run", league(bots), "--db", "1.db")
    croupier_process("league", "run", league(dict(reversed(bots.items()))), "--db", "2.db")
    croupier("league", "run", league(bots, seed="other"), "--db", "3.db")
    assert stored("1.db") == stored("2.db") != stored("3.db")


def test_seats_are_even_and_a_bot_plays_only_its_games(croupier, league, write):
    write("liar.py", f"GAMES = ['liars-dice']\n{WHIMSICAL}")
    file = league(
        {"any": "random", "pig": "hold-at:limit=5|9", "liar": "liar.py"}, BOTH, meetings=5
    )
    croupier("league", "run", file)
    tables = Counter((line["game"], *line["bots"]) for line in croupier.exported())
    pigs = ["any", "pig:limit=5", "pig:limit=9"]
    expected = [("pig", a, b) for a in pigs for b in pigs if a != b]
    expected += [("liars-dice", "any", "liar"), ("liars-dice", "liar", "any")]
    assert tables == dict.fromkeys(expected, 3)


def test_a_game_for_one_seat_is_played_by_each_bot_alone(croupier, league, data):
    plugins, games = [str(data / "odd_games.py")], [{"id": "high-card", "seats": 1}]
    file = league({"a": "random", "b": "random"}, games, plugins=plugins)
    assert [croupier.json("league", "run", file)["played"] for _ in range(2)] == [8, 0]


def test_a_command_is_a_bot(croupier, league, data, write):
    write("home/.keep", "")
    bot = {"run": f"'{sys.executable}' '{data / 'raw_bot.py'}' plain", "dir": "home"}
    result = croupier.json("league", "run", league({"raw": bot, "b": "random"}))
    assert [row["faults"] for row in result["games"][0]["standings"]] == [0, 0]
    assert len(list(Path("league.bots").glob("*/received"))) == 1


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_stopping_at_random_moments_changes_no_result(croupier, league, write, wait_until, stop):
    write("bot.py", f"import time\n{WHIMSICAL.replace('return', 'time.sleep(0.0005); return')}")
    file = league({"a": "bot.py", "b": "baseline", "c": "random"}, BOTH, meetings=400)
    croupier("league", "run", file, "--db", "unbroken.db")
    moments = random.Random(stop)
    for _ in range(3):
        before = len(stored())
        runner = croupier.start("league", "run", file)
        wait_until(lambda: len(stored()) > before)  # noqa: B023
        time.sleep(moments.uniform(0, 0.2))
        runner.send_signal(stop)
        assert "Traceback" not in runner.communicate()[1]
    left = croupier.json("league", "standings", "league.db")["unplayed"]
    assert left > 0
    assert croupier.json("league", "run", file)["played"] == left
    assert stored() == stored("unbroken.db")


def test_a_second_runner_is_refused_and_a_reader_is_not(croupier, league, write, wait_until):
    busy = f"open({str(Path('busy').absolute())!r}, 'w')"
    write("bot.py", f"import time\ndef choose(turn):\n    {busy}\n    time.sleep(600)")
    file = league({"a": "bot.py", "b": "random"}, move_seconds=600)
    croupier.start("league", "run", file)
    wait_until(Path("busy").exists)
    assert "league.db is in use" in croupier.refusal("league", "run", file)
    assert croupier.json("league", "standings", "league.db")["unplayed"] > 0


@pytest.mark.parametrize("trusted", [True, False])
def test_ten_faults_in_a_row_suspend_a_bot_for_good(croupier, league, write, trusted):
    write("bot.py", "def choose(turn):\n    return 'hold' if turn.match in (1, 11) else 'fold'")
    bots = {"bad": {"use": "bot.py", "trusted": trusted}, "good": "baseline"}
    assert (
        "suspended" in croupier("league", "run", league(bots, [{"id": "pig"}], meetings=30)).stderr
    )
    croupier("league", "run", league(bots, [{"id": "pig"}], meetings=40))
    causes = [line.get("faults", [{}])[0].get("cause") for line in croupier.exported()]
    assert causes == [None, *["illegal"] * 9, None, *["illegal"] * 10, *["suspension"] * 19]
    assert croupier.json("replay", "verify", "league.db")["failed"] == 0


@pytest.mark.parametrize(
    ("failure", "cause"), [("time.sleep(600)", "timeout"), ("os._exit(3)", "crash")]
)
@pytest.mark.slow
def test_a_dead_bot_costs_ten_restarts_and_no_more(croupier, league, write, failure, cause):
    write("bot.py", f"import os, time\ndef choose(turn):\n    {failure}")
    file = league({"a": "bot.py", "b": "random"}, [{"id": "pig"}], meetings=2000, move_seconds=0.5)
    loser = croupier.json("league", "run", file)["games"][0]["standings"][1]
    assert loser["faults_by_cause"] == {"suspension": 1990, cause: 10}


@pytest.mark.slow
def test_a_suspension_shows_no_bot_a_deal_twice_and_changes_with_no_timing(croupier, league, write):
    write("bad.py", "def choose(turn):\n    return turn.legal[-1] if turn.match < 900 else 'x'")
    watcher = """
        def choose(turn):
            return turn.legal[-1 if turn.view.bids else 0]

        def finish(outcome):
            print(outcome.seat, *(cup.dice for cup in outcome.view.shown))
    """
    write("watcher.py", watcher)
    for db, trusted in (("local.db", True), ("remote.db", False)):
        bots = {"bad": "bad.py", "a": "watcher.py", "b": "watcher.py"}
        bots = {name: {"use": use, "trusted": trusted} for name, use in bots.items()}
        games = [{"id": "liars-dice", "options": {"dice": 40}}]
        croupier("league", "run", league(bots, games, meetings=500), "--db", db)
    seen = Path("remote.logs/a.log").read_text().splitlines()
    assert len(seen) == len(set(seen)) >= 1000
    assert stored("local.db") == stored("remote.db")
    assert sum("suspension" in (row[5] or "") for row in stored("remote.db")) > 300


def test_faults_in_one_game_cost_nothing_in_another(croupier, league, write):
    write("bot.py", "def choose(turn):\n    return 'hold'")
    result = croupier.json(
        "league", "run", league({"a": "bot.py", "b": "baseline"}, BOTH, meetings=30)
    )
    pig, liars = ({row["bot"]: row for row in game["standings"]} for game in result["games"])
    assert pig["a"]["faults"] == 0
    assert liars["a"]["faults_by_cause"] == {"illegal": 10, "suspension": 20}


def test_a_bot_that_is_edited_during_play_goes_on_from_its_copy(croupier, league, write):
    edit = f"open({str(Path('bot.py').absolute())!r}, 'w').close(); os._exit(3)"
    write(
        "bot.py", f"import os\ndef choose(turn):\n    if turn.match == 1: {edit}\n    return 'hold'"
    )
    croupier("league", "run", league({"a": "bot.py", "b": "random"}))
    assert Path("bot.py").read_text() == ""
    assert ["faults" in line for line in croupier.exported()] == [True, False, False, False]


def test_a_rule_with_randomness_of_its_own_is_stopped_at_once(croupier, league, pig_rule):
    points = "def points(self, faces): return self.rng.randint(1, 9)"
    plugins = [pig_rule("wild", "import random", "rng = random.Random(1)", points)]
    games = [{"id": "pig", "rules": ["wild"]}]
    file = league({"a": "random", "b": "random"}, games, plugins=plugins)
    play = ("play", "pig", "random", "random", "--plugin", "wild.py", "--rule", "wild", "--seed", 1)
    for command in (("league", "run", file), play):
        assert "does not play the same way twice" in croupier(*command, code=2).stderr
    assert stored() == []


def test_a_bot_that_does_not_start_is_left_out_with_its_reason(croupier, league, write):
    write("bot.py", "\nimport no_such_module")
    result = croupier.json("league", "run", league({"a": "random", "b": "random", "c": "bot.py"}))
    [absent] = result["absent"]
    assert (result["matches"], absent["bot"]) == (4, "c")
    assert "No module named 'no_such_module' (bot.py, line 2)" in absent["reason"]
    assert "Left out: 1 bot" in croupier("league", "standings", "league.db").stdout
    write("bot.py", "GAMES = ['pigg']\nchoose = print")
    [absent] = croupier.json("league", "run", "league.toml")["absent"]
    assert absent["reason"] == "plays only pigg, and the league has pig"


def test_json_and_logs_keep_to_their_own_streams(croupier_process, league, write):
    write("bot.py", "print('hi')\ndef choose(turn):\n    return 'fold'")
    file = league({"a": "bot.py", "b": "random"}, name="Autumn")
    done = croupier_process("league", "run", file, "--json", "--log-json")
    events = [json.loads(line) for line in done.stderr.splitlines()]
    fault = next(event for event in events if event["event"] == "fault")
    assert (fault["league"], fault["bot"], fault["match"]) == ("Autumn", "a", 1)
    assert json.loads(done.stdout)["secret_hash"] in {event.get("secret_hash") for event in events}
    assert any("seed can be guessed" in event["event"] for event in events)


def test_what_a_trusted_bot_prints_stays_out_of_the_json(croupier, league, write):
    write("bot.py", "print('hi')\ndef choose(turn):\n    return print('hm') or 'hold'")
    file = league({"a": {"use": "bot.py", "trusted": True}, "b": "random"})
    assert croupier.json("league", "run", file)["matches"] == 4


def test_a_terminal_gets_a_progress_bar(croupier, league):
    screen, terminal = pty.openpty()
    file, env = league({"a": "random", "b": "random"}, meetings=50), os.environ | {"TERM": "xterm"}
    croupier.start("league", "run", file, stderr=terminal, env=env)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"50/50" in shown


def test_a_league_with_too_few_bots_keeps_the_logs_that_say_why(croupier, league, write):
    write("bot.py", "import no_such_module")
    assert "only 1 bot" in croupier.refusal("league", "run", league({"a": "bot.py", "b": "random"}))
    assert "no_such_module" in Path("league.logs/a.log").read_text()


def test_an_error_that_comes_of_a_cap_names_it(croupier, league, write):
    write("bot.py", "def choose(turn):\n    return bytearray(2**32)")
    croupier("league", "run", league({"a": "bot.py", "b": "random"}, memory_mb=200))
    details = {fault["detail"] for line in croupier.exported() for fault in line.get("faults", ())}
    assert details == {"MemoryError (bot.py, line 2) (its memory is limited to 200 MB)"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_thinking_time_and_incidents_are_stored_with_the_matches(
    croupier, league, write, wait_until, stop, workers
):
    source = """
        import time

        def finish(outcome):
            if outcome.match == 1:
                raise ValueError("once")

        def choose(turn):
            time.sleep(0.0005)
            return "roll" if turn.view.turn_total < 20 else "hold"
    """
    write("bot.py", source)
    file = league({"a": "bot.py", "b": "bot.py"}, [{"id": "pig"}], meetings=600)
    runner = croupier.start("league", "run", file, "--workers", workers)
    wait_until(lambda: len(stored()) > 100 and len(stored(table="incidents")) == 2)
    runner.send_signal(stop)
    runner.communicate()
    stopped = croupier.json("league", "standings", "league.db")
    resumed = croupier.json("league", "run", file)
    assert stopped["unplayed"] > 0
    for result in (stopped, resumed):
        assert sum(each["decisions"] for each in result["thinking"].values()) == result["decisions"]
        assert [(each["bot"], each["times"]) for each in result["incidents"]] == [
            ("a", 1),
            ("b", 1),
        ]


def test_a_run_from_another_folder_warns_of_the_database_beside_the_file(
    croupier, league, monkeypatch
):
    assert "--db" not in croupier("league", "run", league({"a": "random", "b": "random"})).stderr
    assert "--db" not in croupier("league", "run", Path("league.toml").absolute()).stderr
    Path("cron").mkdir()
    monkeypatch.chdir("cron")
    [warning] = re.findall(".*--db.*", croupier("league", "run", "../league.toml").stderr)
    assert "other=../league.db" in warning
    assert "--db" not in croupier("league", "run", "../league.toml", "--db", "../league.db").stderr
