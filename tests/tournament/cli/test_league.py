import tomllib
from pathlib import Path

from croupier import Host
from croupier_tournament.league.load import load_league


def test_a_new_league_runs_as_it_is_and_has_no_seed(croupier):
    croupier("new", "league", "league.toml")
    assert "seed" not in tomllib.loads(Path("league.toml").read_text())
    assert croupier.json("league", "run", "league.toml")["matches"] == 200


def test_every_key_that_a_new_league_suggests_works(croupier, write, pig_rule):
    croupier("new", "league", "league.toml")
    lines = Path("league.toml").read_text().splitlines()
    keys = [line.removeprefix("# ") if " = " in line else line for line in lines]
    write("league.toml", "\n".join(line for line in keys if not line.startswith("python")))
    write("submissions/ada.py", ""), Path(pig_rule("mine")).rename("my_rule.py")
    Path(pig_rule("public")).rename("my_game.py")
    league = load_league(Path("league.toml"), Host())
    assert [bot.name for bot in league.bots if bot.name not in league.against] == ["ada"]
    assert str(league.rulesets[0]) == "pig + one-die (goal=50, seats=4)"


def test_a_new_league_overwrites_nothing(croupier, write):
    write("league.toml", "mine")
    assert "league.toml is already there" in croupier.refusal("new", "league", "league.toml")
    assert "league.toml is already there" in croupier.refusal("new", "league", "league.toml/a")
    assert Path("league.toml").read_text() == "mine"
