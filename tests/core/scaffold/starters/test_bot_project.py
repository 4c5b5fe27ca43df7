import re
import shlex
from pathlib import Path

import pytest

from croupier.scaffold.bot_project import starter_files
from croupier.scaffold.languages import LANGUAGES


def test_the_manuals_strategy_plays_as_hold_at_does(built, play, language):
    played = play("pig", [f"{built(language, 'pig')}:limit=14", "baseline"], matches=40)
    assert played == play("pig", ["hold-at:limit=14", "baseline"], matches=40)


def test_a_bot_for_every_game_plays_at_random_and_repeats(built, play, language):
    bots = [str(built(language, None)), "random"]
    for game in ("liars-dice", "pennies"):
        played = play(game, bots, matches=30)
        assert not any(replay.faults or replay.void for replay in played)
    assert played == play("pennies", bots, matches=30)
    coins = [step.action for replay in played for step in replay.steps if step.seat == 0]
    assert 25 < coins.count("show heads") < 65 < len(coins)


@pytest.mark.starters
@pytest.mark.timeout(1800)
def test_all_five_play_a_strangers_game_in_one_league(built, league, croupier, auction):
    bots = {language: str(built(language, "auction")) for language in LANGUAGES}
    league(bots, [{"id": "auction"}], plugins=[str(auction)])
    [game] = croupier.json("league", "run", "league.toml")["games"]
    rows = {
        row["bot"]: (row["matches"], row["mean_score"], row["faults"]) for row in game["standings"]
    }
    assert rows == dict.fromkeys(LANGUAGES, (16, 5, 0))


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_dict_view_is_read_as_a_bot_for_every_game_reads_it(host, name):
    own, general = (starter_files(Path("ada"), name, r) for r in (host.ruleset("pennies"), None))
    assert own.keys() == general.keys()
    assert b"- points: list" in own[LANGUAGES[name].strategy]
    for file in own.keys() - {"README.md", LANGUAGES[name].strategy}:
        assert own[file].replace(b'"pennies"', b"") == general[file]


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("python", "turn_total"),
        ("typescript", "turnTotal"),
        ("go", "TurnTotal"),
        ("rust", "turn_total"),
        ("java", "getTurnTotal"),
    ],
)
def test_the_strategy_lists_what_it_has_to_work_with(host, name, field):
    files = starter_files(Path("ada"), name, host.ruleset("pig"))
    strategy = files[LANGUAGES[name].strategy].decode()
    assert "Actions: roll, hold" in strategy
    assert f"- {field}: int32" in strategy
    assert b"// The points needed to win." in files["proto/croupier_dice/pig/v1/view.proto"]
    assert {"bot.toml", "README.md", ".gitignore", "proto/croupier/v1/service.proto"} <= set(files)
    assert not any(b'"resolved"' in content for content in files.values())


def test_the_manuals_first_commands(follow_docs):
    output = follow_docs("docs/starters.md")
    assert sorted(re.findall(r"place [12]: (\w+), score", output)) == ["ada", "random"]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("new --lang jav", "did you mean `java`?"),
        ("new --game pg", "did you mean `pig`?"),
        ("new --rule one-die", "add `--game GAME`"),
        ("taken", "name a new or empty folder"),
    ],
)
def test_a_mistake_writes_nothing(croupier, write, words, remedy):
    mine = write("taken/bot.py", "mine")
    assert remedy in croupier.refusal("new", "bot", *words.split())
    assert sorted(Path().rglob("*")) == [mine.parent, mine]
    assert mine.read_text() == "mine"


def test_the_readme_plays_the_ruleset_that_the_bot_was_made_for(croupier):
    croupier("new", "bot", "ada", "--game", "dice-traders", "--rule", "spice-of-life")
    [line] = re.findall(r"(?m)^croupier (play .*)#", Path("ada/README.md").read_text())
    played = croupier.json(*line.split())
    assert (played["rules"], played["players"]) == (["spice-of-life"], 3)


def test_java_is_told_the_getters_of_lists_and_maps(host):
    files = starter_files(Path("ada"), "java", host.ruleset("auction"))
    getters = re.findall(r"- (get\w+):", files[LANGUAGES["java"].strategy].decode())
    assert getters[:3] == ["getLot", "getPursesMap", "getPhasesList"]


@pytest.mark.parametrize(
    ("name", "file", "pattern"),
    [
        ("go", "go.mod", r"\ngo (\d+\.\d+)"),
        ("rust", "Cargo.toml", r'rust-version = "(.*)"'),
        ("java", "pom.xml", r"compiler.release>(\d+)"),
    ],
)
def test_the_readme_and_the_manual_ask_for_the_version_that_the_build_does(
    root, name, file, pattern
):
    files = starter_files(Path("ada"), name, None)
    needs = f"{name.title()} {re.search(pattern, files[file].decode())[1]}"
    assert needs in files["README.md"].decode()
    assert needs in (root / "docs/starters.md").read_text()


def test_the_command_that_is_suggested_plays(croupier, write, data):
    plugin = write("odd.py", (data / "odd_games.py").read_text())
    flags = ("--game", "pig", "--rule", "lead", "--set", "goal=9", "--plugin", plugin)
    _, *command = shlex.split(croupier("new", "bot", "ada", *flags).stdout.splitlines()[-1])
    assert "pig + lead (goal=9, seats=2)" in croupier(*command).stdout
