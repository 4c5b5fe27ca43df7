import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


def table(result):
    return {row["bot"]: row for row in result["games"][0]["standings"]}


def test_the_standings_agree_with_the_replays_and_with_sql(croupier, league):
    bots = {"a": "random", "b": "baseline", "c": "hold-at", "d": "hold-at:limit=5"}
    file = league(bots, [{"id": "pig", "seats": 3}], meetings=30, step_limit=12)
    result, lines = croupier.json("league", "run", file), croupier.exported()
    assert any(line["places"].count(1) > 1 for line in lines)
    assert result["matches"] == result["played"] == len(lines)
    assert result["decisions"] == sum("action" in step for line in lines for step in line["steps"])
    for name, row in table(result).items():
        own = [(line, line["bots"].index(name)) for line in lines if name in line["bots"]]
        wins = sum(1 / line["places"].count(1) for line, at in own if line["places"][at] == 1)
        with closing(sqlite3.connect("league.db")) as db:
            query = "SELECT count(*), avg(score) FROM results WHERE bot = ?"
            in_sql = db.execute(query, [name]).fetchone()
        assert row["win_share"] == pytest.approx(wins / len(own))
        assert row["win_share_interval"][0] < row["win_share"] < row["win_share_interval"][1]
        assert row["mean_score"] == pytest.approx(sum(m["scores"][at] for m, at in own) / len(own))
        assert (row["matches"], row["mean_score"]) == pytest.approx(in_sql)
    assert croupier.json("league", "standings", "league.db") == result | {"played": 0, "seconds": 0}


def test_a_bot_that_never_won_is_labelled_and_the_scale_centres_on_the_rest(
    croupier, league, write
):
    write("bad.py", "def choose(turn): return 'fold'")
    bots = {"a": "hold-at", "b": "hold-at", "bad": {"use": "bad.py", "trusted": True}}
    rows = table(croupier.json("league", "run", league(bots, [{"id": "pig"}], meetings=40)))
    assert (rows["bad"]["label"], rows["bad"]["rank"]) == ("never won", 3)
    assert rows["a"]["rating"] == pytest.approx(-rows["b"]["rating"])
    assert sorted(rows[name]["clear_of_next"] for name in "ab") == [False, True]
    text = croupier("league", "standings", "league.db").stdout
    assert "bad: never won; faults: 10 illegal, 70 suspension." in text
    assert text.count("Too close to tell") == 1


def test_all_ties_rate_everyone_alike(croupier, league):
    file = league({"a": "random", "b": "random"}, [{"id": "liars-dice"}], step_limit=1)
    rows = table(croupier.json("league", "run", file)).values()
    assert [(row["rank"], row["rating"], row["win_share"]) for row in rows] == [(1, 0, 0.5)] * 2


def test_matches_in_which_all_faulted_rate_nobody(croupier, league, write):
    bad = {"use": str(write("bad.py", "def choose(turn): pass")), "trusted": True}
    rows = table(croupier.json("league", "run", league({"a": bad, "b": bad}, [{"id": "pig"}])))
    assert (rows["a"]["rating"], rows["a"]["win_share"], rows["a"]["faults"]) == (None, 0, 4)
    assert "a: no rated matches" in croupier("league", "standings", "league.db").stdout


def test_a_league_whose_every_match_is_void_says_so(croupier, league, pig_rule):
    games = [{"id": "pig", "rules": ["broken"]}]
    plugins = [pig_rule("broken", "def points(self, faces): return 1 / 0")]
    done = croupier("league", "run", league({"a": "random", "b": "random"}, games, plugins=plugins))
    assert "ZeroDivisionError: division by zero (broken.py, line 7)" in done.stderr
    assert "the game's code failed: 4 matches" in done.stdout
    row = table(croupier.json("league", "standings", "league.db"))["a"]
    assert (row["matches"], row["win_share"], row["faults"]) == (0, None, 0)
    report = croupier.json("replay", "verify", "league.db", "--plugin", "broken.py")
    assert (report["void"], report["failed"]) == (4, 0)
    assert "is void" in croupier("replay", "show", "league.db", "--plugin", "broken.py").stdout


def test_names_stay_text_under_a_plain_locale(croupier, league, write, tmp_path):
    names = ["骰子 🎲", "[bold]<b>x", "../../up", "=1+1", "'); DROP TABLE bots; --", "$(touch x)"]
    write("bot.py", "print('hello')\ndef choose(turn): return 'hold'")
    env = os.environ | {"LC_ALL": "C"}
    text = croupier("league", "run", league(dict.fromkeys(names, "bot.py")), env=env).stdout
    assert [name for name in names if name not in text] == []
    assert table(croupier.json("league", "standings", "league.db", env=env)).keys() == set(names)
    assert len(list(Path("league.logs").iterdir())) == len(names)
    assert {path.name for path in tmp_path.iterdir()} <= {
        "bot.py",
        "league.toml",
        "league.bots",
        "league.db",
        "league.db.lock",
        "league.logs",
    }


def test_a_lone_ordinary_bot_still_has_an_interval(croupier, league, write):
    write("bad.py", "def choose(turn): pass")
    bots = {"best": "hold-at", "middle": "hold-at:limit=900", "worst": "bad.py"}
    games = [{"id": "pig", "rules": ["one-die"], "options": {"goal": 300}}]
    rows = table(croupier.json("league", "run", league(bots, games)))
    assert [row["label"] for row in rows.values()] == ["never lost", None, "never won"]
    low, high = rows["middle"]["rating_interval"]
    assert high - low > 100


def test_a_bot_that_plays_alone_gains_nothing_by_faulting(croupier, league, write):
    source = """
        from croupier import Action, Choice, Game, Result, Roll, hookimpl

        class Alone(Game):
            id, seat_counts = "alone", [1]
            def actions(self): return [Action("keep"), Action("drop")]
            def start(self): self.face = 0; return Roll(0, 1, self.rolled)
            def rolled(self, faces): [self.face] = faces; return Choice(0, self.actions(), self.end)
            def end(self, action): return Result.by_score([self.face - 10])
            def view(self, seat): return {"face": self.face}

        @hookimpl
        def register_games(): return [Alone]
    """
    write("alone.py", source)
    write("sulky.py", "def choose(turn): return 'keep' if turn.view.face > 3 else None")
    bots = {"plain": "random", "sulky": {"use": "sulky.py", "trusted": True}}
    file = league(bots, [{"id": "alone", "seats": 1}], meetings=200, plugins=["alone.py"])
    rows = table(croupier.json("league", "run", file))
    assert rows["sulky"]["mean_score"] > rows["plain"]["mean_score"]
    assert (rows["plain"]["rank"], rows["sulky"]["rank"]) == (1, 2)


def test_the_matches_that_hit_a_step_limit_are_counted_whatever_it_was_then(croupier, league):
    bots = {"a": "random", "b": "random", "c": "random"}
    croupier("league", "run", league(bots, meetings=10, step_limit=12))
    [game] = croupier.json("league", "run", league(bots, meetings=20))["games"]
    stopped = [line["bots"] for line in croupier.exported() if "stopped_at" in line]
    assert 0 < len(stopped) == game["stopped"] < 30

    del bots["c"]
    text = croupier("league", "run", league(bots, meetings=20)).stdout
    assert f"Stopped at the step limit: {sum('c' not in each for each in stopped)} matches." in text
