import json
import os
import re
from inspect import signature

import pytest

from croupier import Host, InputError
from croupier.plugins import hooks

GAME = """
    from croupier import Game, Result, hookimpl

    class Quick(Game):
        id = {id!r}
        def actions(self): return []
        def start(self): return Result([1, 2])
        def view(self, seat): return {{}}

    @hookimpl
    def register_games(): return [Quick]
"""


def hook(name, result):
    return f"from croupier import *\n@hookimpl\ndef {name}(): return {result}\n"


@pytest.fixture
def install(write, tmp_path):
    """Lay out a distribution as pip would, and return an environment that has it."""

    def install(source):
        write("site/extra.py", source)
        write("site/extra-1.2.dist-info/METADATA", "Name: extra-dist\nVersion: 1.2\n")
        write("site/extra-1.2.dist-info/entry_points.txt", "[croupier]\nextra = extra\n")
        return os.environ | {"PYTHONPATH": str(tmp_path / "site")}

    return install


def test_our_games_and_commands_arrive_as_plugins(croupier):
    provides = {
        plugin["name"]: {claim["name"] for claim in plugin["brings"]}
        for plugin in croupier.json("plugins")
    }
    assert provides["pig"] >= {"pig", "one-die", "big-pig", "baseline", "hold-at"}
    assert provides["horses"] == {"horses", "aces-wild", "baseline"}
    assert {"league run", "play", "replay verify"} <= provides["tournament"]


def test_installing_a_plugin_is_the_only_step(croupier, install):
    env = install(GAME.format(id="quick"))
    assert croupier.json("play", "quick", "random", "random", env=env)["places"] == [1, 2]
    [plugin] = [each for each in croupier.json("plugins", env=env) if each["name"] == "extra"]
    assert (plugin["origin"], plugin["version"], plugin["error"]) == ("extra-dist", "1.2", None)


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_file_is_a_plugin_wherever_it_is_named(croupier, write, at):
    arguments = ["games", "quick"]
    arguments[at:at] = ["--plugin", write("quick.py", GAME.format(id="quick"))]
    assert croupier.json(*arguments)["bots"] == ["random", "search"]


def test_one_bad_plugin_is_named_and_the_rest_work(croupier, install):
    env = install("print('noise')\nimport no_such_module")
    assert "no_such_module" in croupier("--help", env=env).stderr
    done = croupier("games", "--json", env=env)
    assert [game["id"] for game in json.loads(done.stdout)] == Host().names("game")
    assert "extra did not load: ModuleNotFoundError" in croupier("plugins", env=env).stdout


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def broken(:", "SyntaxError: invalid syntax (bad.py, line 1)"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("def register_games(): return []", "mark each one with `@croupier.hookimpl`"),
        (hook("register_game", "[]"), "did you mean `register_games`?"),
        (hook("register_games", "[int]"), "must return subclasses of Game"),
        (hook("register_games", "1 / 0"), "ZeroDivisionError: division by zero (bad.py, line 3)"),
        (hook("register_games", "Game"), "must return a list"),
        (hook("register_house_rules", "None"), "must return a list, not None"),
        (hook("register_house_rules", "[HouseRule]"), "class MyRule(HouseRule, Pig)"),
        (hook("register_bots", "[print]"), "must return Bot objects"),
        (hook("register_bots", "[Bot('a', min), Bot('a', max)]"), "registers bot `a` twice"),
        (hook("register_commands", "{'a b c': print}"), "one or two lower-case words"),
        (GAME.format(id="My Game"), "must be like `my-name`"),
    ],
)
def test_a_plugin_that_fails_says_why_and_brings_nothing(write, source, error):
    host = Host([write("bad.py", source)])
    assert error in host.plugins[-1].error
    assert host.names("game") == Host().names("game")


def test_two_claims_to_one_name_are_an_error_that_names_both(write):
    host = Host([write("mine.py", GAME.format(id="pig"))])
    with pytest.raises(InputError, match=r"game `pig` is claimed by both `pig` .* and `mine.py`"):
        host.ruleset("pig")
    assert host.ruleset("liars-dice").game == "liars-dice"


def test_a_missing_plugin_file_is_bad_input(croupier):
    assert "nope.py: no such file" in croupier.refusal("games", "--plugin", "nope.py")


def test_a_plugin_adds_commands_and_a_bad_one_spoils_no_other(croupier, write):
    plugin = write(
        "commands.py",
        """
        import typer
        from croupier import hookimpl

        def count(context: typer.Context):
            print(context.obj.ruleset("pig").seats)

        def odd(argument: "Undefined"): pass

        @hookimpl
        def register_commands():
            return {"league count": count, "odd": odd, "plugins": count}
        """,
    )
    assert croupier("league", "count", "--plugin", plugin).stdout == "2\n"
    assert "command `odd` cannot run" in croupier.refusal("odd", "--plugin", plugin)
    assert "`core` (croupier) and `commands.py`" in croupier.refusal("plugins", "--plugin", plugin)


def test_plugins_hear_of_each_match_even_if_one_throws(croupier, write, league, tmp_path):
    listener = "from croupier import hookimpl\n@hookimpl\ndef match_finished(replay):\n    "
    write("deaf.py", listener + "1 / 0")
    write("keen.py", listener + "with open('heard', 'a') as f: print(replay.match, file=f)")
    file = league({"a": "random", "b": "random"}, plugins=["keen.py", "deaf.py"])
    assert "deaf.py" in croupier("league", "run", file).stderr
    croupier("play", "pig", "random", "random", "--plugin", "keen.py")
    assert (tmp_path / "heard").read_text().split() == ["1", "2", "3", "4", "1"]


def test_every_hook_is_documented(root):
    names = [name for name, value in vars(hooks).items() if hasattr(value, "croupier_spec")]
    page = (root / "docs/plugins.md").read_text()
    signatures = [f"{name}({', '.join(signature(vars(hooks)[name]).parameters)})" for name in names]
    table = page.partition("## Hooks")[2].partition("\n## ")[0]
    assert "match_finished(replay)" in signatures
    assert re.findall(r"^\| `(.*?)` \| \w", table, re.M) == signatures


def test_a_path_that_leads_nowhere_is_bad_input(croupier, league, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    file = league({"a": "random", "b": "random"})
    assert "loop: too many levels" in croupier.refusal("games", "--plugin", "loop")
    assert "loop: too many levels" in croupier.refusal("league", "run", file, "--db", "loop")
    file = league({"a": "random", "b": "random"}, plugins=["a\0"])
    assert r"`a\x00` is not a path" in croupier.refusal("league", "run", file)


def test_listeners_hear_in_pluggys_order_and_a_wrapper_is_refused(write, capsys):
    source = (
        "from croupier import *\n@hookimpl({0}=True)\ndef match_finished(): {1}print({0!r})\n"
    ).format
    files = [write(f"{mark}.py", source(mark, "")) for mark in ("trylast", "tryfirst")]
    host = Host([*files, write("wrapper.py", source("wrapper", "yield "))])
    assert "`match_finished` cannot be a wrapper" in host.plugins[-1].error
    host.notify_match_finished(None)
    assert capsys.readouterr().out.split() == ["tryfirst", "trylast"]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("def point(self, faces): return 1", "overrides nothing: .* did you mean `points`"),
        ("seat_counts = 3", "needs `seat_counts` like"),
    ],
)
def test_a_slip_in_a_house_rule_is_named(pig_rule, line, error):
    assert re.search(error, Host([pig_rule("slip", line)]).plugins[-1].error)
