from pathlib import Path

import pytest

from croupier.starters.languages import LANGUAGES
from croupier.starters.project import starter_files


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
    assert "ada" in follow_docs("docs/starters.md")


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
