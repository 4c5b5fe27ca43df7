import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from croupier import Host, InputError
from croupier.scaffold.plugin_project import new_game, new_rule
from croupier.scaffold.render import write_project
from croupier.testing import host_for


def passed_in(folder, **options):
    command = [sys.executable, "-m", "pytest", "--verbosity=-1", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return int(done.stdout.splitlines()[-1].split()[0])


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(game, marks=[] if game == "liars-dice" else pytest.mark.slow)
        for game in Host().names("game")
    ],
)
@pytest.mark.slow
def test_a_new_rule_passes_its_test_as_generated(croupier, game):
    croupier("new", "rule", "my-rule", "--game", game)
    assert passed_in("my-rule") == 1


@pytest.mark.slow
def test_a_new_game_passes_its_tests_as_generated(croupier):
    croupier("new", "game", "my-game")
    assert passed_in("my-game") == 2


@pytest.mark.parametrize("kind", [["game"], ["rule", "--game", "aces"]])
def test_the_command_that_is_suggested_plays(croupier, kind):
    told = croupier("new", *kind, "in here/Lucky Séven").stdout
    _, *arguments = shlex.split(told.splitlines()[-1])
    played = croupier.json(*arguments)
    assert "lucky-seven" in [played["game"], *played["rules"]]
    assert "faults" not in played


@pytest.mark.parametrize(
    ("folder", "name", "source"),
    [
        ("21", "21", "game_21.py"),
        ("class", "class", "game_class.py"),
        ("random", "random", "game_random.py"),
        ("croupier", "croupier", "game_croupier.py"),
        ("croupier_dice", "croupier-dice", "game_croupier_dice.py"),
        ("roll", "roll", "roll.py"),
        ("none", "none", "none.py"),
        ('{{ x }} "y"', "x-y", "x_y.py"),
    ],
)
def test_an_awkward_name_shadows_nothing_and_fetches_nothing(host, folder, name, source):
    project = new_game(host, Path(folder))
    write_project(Path(folder), project.files)
    assert (project.name, project.source) == (name, source)
    assert host_for(Path(folder, source)).ruleset(name).game == name
    package = tomllib.loads(project.files["pyproject.toml"].decode())
    assert package["project"]["name"] == f"croupier-{name}"
    assert package["project"]["dependencies"] == []
    assert package["build-system"]["requires"] == ["hatchling"]


def test_a_rule_may_be_named_like_its_game(host):
    write_project(Path("pig"), new_rule(host, Path("pig"), "Pig").files)
    assert host_for("pig/pig.py").ruleset("pig", ["pig"]).rules == ("pig",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("game pig", "there is a game `pig` already"),
        ("rule one_die --game pig", "there is a house rule `one-die` already"),
        ("rule mine --game pgi", "did you mean `pig`?"),
        ("rule mine", "--game"),
        ("game 骰子", "named after its folder"),
        ("game " + "x" * 41, "1 to 40 letters"),
        ("game full", "full is already there"),
    ],
)
def test_bad_input_writes_nothing(croupier, write, arguments, message):
    write("full/full.py", "mine")
    assert message in croupier.refusal("new", *arguments.split())
    assert [str(path) for path in sorted(Path().rglob("*"))] == ["full", "full/full.py"]
    assert Path("full/full.py").read_text() == "mine"


def test_a_game_in_a_single_file_cannot_have_a_package_of_rules(host):
    with pytest.raises(InputError, match="install the game, or write the rule in its file"):
        new_rule(host, Path("mine"), "pennies")


def test_a_file_that_does_not_load_fails_its_tests_with_the_reason(write):
    with pytest.raises(InputError, match=r"SyntaxError.*bad.py, line 1"):
        host_for(write("bad.py", "def broken(:"))


@pytest.mark.slow
def test_pip_installs_the_packages_and_nothing_else(croupier, root, tmp_path):
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-m", "venv", "tools"], check=True)

    def install(*packages):
        subprocess.run(["tools/bin/pip", "install", "--target", "site", *packages], check=True)

    croupier("new", "game", "my-game")
    install("./my-game", root / "examples/kuhn_poker")
    croupier("new", "rule", "my-rule", "--game", "kuhn-poker", env=env)
    install("./my-rule")
    assert sorted(path.name for path in Path("site").glob("*.dist-info")) == [
        f"croupier_{name}-0.1.0.dist-info" for name in ("kuhn_poker", "my_game", "my_rule")
    ]
    assert croupier.json("play", "my-game", "baseline", "random", env=env)["places"]
    played = croupier.json("play", "kuhn-poker", "baseline", "random", "--rule", "my-rule", env=env)
    assert played["rules"] == ["my-rule"]

    # Its tests try the file as it is now, and not the copy that is installed.
    assert passed_in("my-game", env=env) == 2
    source = Path("my-game/my_game.py")
    source.write_text(source.read_text().replace("self.dice[seat],", "self.dice,"))
    with pytest.raises(AssertionError, match="failed the `leak` check"):
        passed_in("my-game", env=env)
