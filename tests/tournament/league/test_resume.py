"""Running a league again after its file has changed."""

from dataclasses import replace
from pathlib import Path

import pytest

from croupier import Host

BOTS = {"a": "random", "b": "baseline", "c": "hold-at"}
POINTS = "def points(self, faces): return super().points(faces) + {}"


@pytest.fixture
def run(croupier, league):
    def run(*arguments, **keys):
        result = croupier.json("league", "run", league(*arguments, **keys))
        return result["played"], result["matches"]

    return run


def test_only_what_is_missing_is_played(run):
    assert run(BOTS) == (12, 12)
    assert run(BOTS) == (0, 12)
    assert run(BOTS, meetings=6) == (6, 18)
    assert run(BOTS | {"late": "random"}, meetings=6) == (18, 36)
    assert run(BOTS, meetings=6) == (0, 18)


def test_another_process_takes_every_bot_and_rule_for_the_same(
    run, croupier_process, write, pig_rule
):
    write("bot.py", "def choose(turn, n): return 'hold'")
    bots = BOTS | {"d": {"use": "bot.py:n=1", "trusted": True}}
    plugins = [pig_rule("bonus", POINTS.format("1"))]
    assert run(bots, [{"id": "pig", "rules": ["bonus"]}], plugins=plugins) == (24, 24)
    again = croupier_process.json("league", "run", "league.toml")
    assert (again["played"], again["matches"], again["changes"]) == (0, 24, [])


def test_a_changed_bot_plays_new_matches_and_its_old_ones_are_kept_apart(run, croupier):
    run(BOTS)
    assert run(BOTS | {"c": "hold-at:limit=9"}) == (8, 12)
    listed = croupier.json("replay", "list", "league.db")
    assert [each["superseded"] for each in listed] == [
        "c" in e["bots"] and e["match"] <= 12 for e in listed
    ]
    assert len({line["deal"] for line in croupier.exported()}) == 20
    assert run(BOTS) == (0, 12)


def test_a_game_can_be_added(run):
    bots = {"a": "random", "b": "baseline"}
    run(bots, [{"id": "pig"}])
    assert run(bots, [{"id": "liars-dice"}, {"id": "pig", "options": {"goal": 100}}]) == (4, 8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"games": [{"id": "pig"}]},
            "holds pig (goal=30, seats=2), and league.toml no longer does",
        ),
        ({"seed": "other"}, "was begun with another seed"),
        ({"name": "Spring"}, "holds the league `league`"),
    ],
)
@pytest.mark.slow
def test_another_league_is_never_mixed_in(run, croupier, league, change, message):
    run(BOTS)
    before = Path("league.db").read_bytes()
    assert message in croupier.refusal("league", "run", league(BOTS, **change))
    assert Path("league.db").read_bytes() == before


def test_a_changed_plugin_is_refused_if_it_plays_differently(run, croupier, pig_rule):
    pig_rule("bonus", POINTS.format("1"))
    run(BOTS, [{"id": "pig", "rules": ["bonus"]}], plugins=["bonus.py"])
    pig_rule("bonus", POINTS.format("2"))
    assert "have changed" in croupier.refusal("league", "run", "league.toml")
    pig_rule("bonus", POINTS.format("1  # Just a comment."))
    assert "plugin changed" in croupier("league", "run", "league.toml").stderr


def test_a_changed_limit_is_not_taken_silently(run, croupier, league):
    run(BOTS)
    assert "key=move_seconds" in croupier("league", "run", league(BOTS, move_seconds=5)).stderr


def test_a_closed_league_plays_no_more(run, croupier, league):
    run(BOTS)
    croupier("league", "close", "league.db")
    assert "is closed" in croupier.refusal("league", "run", league(BOTS, meetings=8))


def test_void_matches_are_played_again_once_their_plugin_changes(run, pig_rule):
    league = BOTS, [{"id": "pig", "rules": ["bonus"]}]
    pig_rule("bonus", POINTS.format("None"))
    assert [run(*league, plugins=["bonus.py"]) for _ in range(2)] == [(12, 0), (0, 0)]
    pig_rule("bonus", POINTS.format("-5"))
    assert run(*league, plugins=["bonus.py"]) == (12, 12)


def test_a_changed_bot_in_a_plugin_is_noticed(run, write):
    source = (
        "from croupier import *\n@hookimpl\ndef register_bots(): return [Bot('x', lambda t: {})]"
    )
    for choice in ("'hold'", "t.legal[0]"):
        write("bots.py", source.format(choice))
        assert run({"a": "random", "b": "x"}, plugins=["bots.py"]) == (4, 4)


def test_a_bot_that_cannot_start_today_keeps_its_results_and_its_tables(run, write):
    needed, bots = write("needed", "").absolute(), BOTS | {"c": "bot.py"}
    write("bot.py", f"open({str(needed)!r})\ndef choose(turn): return 'hold'")
    run(bots)
    needed.unlink()
    assert run(bots, meetings=6) == (2, 14)
    needed.touch()
    assert run(bots, meetings=6) == (4, 18)


@pytest.mark.parametrize(("version", "played"), [(2, 8), (lambda r: 1 + bool(r.rules), 0)])
def test_a_bot_plays_again_only_where_its_version_has_changed(run, monkeypatch, version, played):
    assert run(BOTS) == (12, 12)
    registered = Host.bots

    def revised(host, name):
        bots = registered(host, name)
        if name == "baseline":
            bots["pig"] = replace(bots["pig"], version=version)
            bots["horses"] = replace(bots["horses"], version=7)
        return bots

    monkeypatch.setattr(Host, "bots", revised)
    assert run(BOTS) == (played, 12)
    assert run(BOTS) == (0, 12)
