import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from croupier import Host
from croupier_tournament.league.load import load_league
from croupier_tournament.plan import timing
from croupier_tournament.plan.estimate import plan_league


def planned(file):
    host = Host()
    return plan_league(load_league(file, host), host, Path("league.db"))


@pytest.mark.parametrize(
    ("seats", "keys"),
    [
        (2, {}),
        (3, {}),
        (3, {"repeat_deals": True}),
        (2, {"against": "a"}),
        (3, {"against": "[ab]"}),
    ],
)
@pytest.mark.slow
def test_the_plan_counts_the_matches_and_the_disk_of_the_run(croupier, league, seats, keys):
    games = [{"id": "pig", "seats": seats, "options": {"goal": 30}}]
    file = league(dict.fromkeys("abcd", "baseline"), games, meetings=201, **keys)
    plan = planned(file)
    assert not Path("league.db").exists()
    [game] = croupier.json("league", "run", file, "--workers", 1)["games"]
    assert plan["matches"] == game["matches"]
    assert {row["bot"]: row["matches"] for row in plan["games"][0]["bots"]} == {
        row["bot"]: row["matches"] for row in game["standings"]
    }
    with closing(sqlite3.connect("league.db")) as db:
        db.execute("DELETE FROM matches")
        db.commit()
        [[pages]], [[size]] = db.execute("PRAGMA freelist_count"), db.execute("PRAGMA page_size")
    assert plan["bytes"] == pytest.approx(pages * size, rel=0.3)


def test_the_plan_names_the_slowest_the_faulty_and_the_absent(croupier, league, write):
    write("slow.py", "import time\ndef choose(turn): time.sleep(0.05); return 'hold'")
    write("wrong.py", "def choose(turn): print('noise'); return 'fold'")
    write("broken.py", "def choose(turn)")
    bots = {"slow": "slow.py", "broken": "broken.py", "quick": "random", "far": {"remote": True}}
    file = league(bots | {"wrong": {"use": "wrong.py", "trusted": True}}, meetings=1000)
    text = croupier("league", "plan", file).stdout
    assert "Slowest bot: slow." in text
    assert "wrong had a fault in" in text
    assert "Left out: 1 bot\nbot     reason\nbroken  exited with code 1 at start" in text
    assert "Not timed: 1 remote bot." in text
    assert "noise" not in text
    assert "SyntaxError" in Path("league.logs/broken.log").read_text()


def test_a_bot_too_slow_to_finish_a_trial_is_timed_by_its_decisions(league, write, monkeypatch):
    monkeypatch.setattr(timing, "_LONGEST_SECONDS", 0.3)
    write("slow.py", "import time\ndef choose(turn): time.sleep(0.2); return 'hold'")
    file = league({"slow": "slow.py", "b": "random"}, [{"id": "pig", "options": {"goal": 300}}])
    slow, _ = planned(file)["games"][0]["bots"]
    assert (slow["bot"], slow["trials"]) == ("slow", 0)
    assert slow["seconds_a_match"] > 20 * 0.2


@pytest.mark.slow
def test_a_slow_start_is_counted_once_and_not_in_every_match(league, write):
    write("late.py", "import time\ntime.sleep(2)\ndef choose(turn): return 'hold'")
    file = league({"late": "late.py", "b": "random"}, [{"id": "pig", "options": {"goal": 7}}])
    late, _ = planned(file)["games"][0]["bots"]
    assert late["seconds"] - late["matches"] * late["seconds_a_match"] > 2


def test_a_game_without_decisions_can_resolve_nothing(croupier, league, write):
    write("ada.py", "def choose(turn): pass")
    file = league({"a": "ada.py", "b": "random"}, [{"id": "drop-dead"}])
    assert croupier.json("league", "plan", file)["games"][0]["gap"] is None


def test_the_plan_counts_what_remains_to_be_played(croupier, league):
    bots = {"a": "random", "b": "baseline", "c": "hold-at"}
    croupier("league", "run", league(bots, meetings=10))
    finished = planned(league(bots, meetings=10))
    assert (finished["matches"], finished["played"], finished["seconds"]) == (0, 30, 0)

    plan = planned(file := league(bots | {"c": "hold-at:limit=5"}, meetings=14))
    remaining = {row["bot"]: row["matches"] for row in plan["games"][0]["bots"]}
    assert (plan["played"], remaining) == (10, {"a": 18, "b": 18, "c": 28})
    assert "32 matches to go, after 10 played" in croupier("league", "plan", file).stdout
    assert plan["matches"] == croupier.json("league", "run", file)["played"]


def test_trials_play_fewer_matches_than_the_league_and_launch_a_bot_once(league, write):
    write("ada.py", "print('started')\ndef choose(turn): return 'hold'")
    games = [{"id": "pig", "options": {"goal": goal}} for goal in range(200, 210)]
    plan = planned(league({"a": "ada.py", "b": "random"}, games, meetings=8))
    assert {row["trials"] for game in plan["games"] for row in game["bots"]} == {2}
    assert Path("league.logs/a.log").read_text().count("started") == 2  # One is its probe.
