"""What does not fit in a gRPC message is refused or void, and is never a bot's fault."""

import pytest

import croupier as api
from croupier import Host

TOO_MANY = {"picks": 5000, "width": 500}
NEARLY_TOO_MANY = {"picks": 4000, "width": 500}
PROGRAM = """
    import json, sys
    print("{}", flush=True)
    for turn in map(json.loads, sys.stdin):
        print(json.dumps({"id": turn["id"], "label": turn["legal"][-1]}), flush=True)
"""


@pytest.fixture
def plugin(data):
    return data / "large_games.py"


@pytest.fixture
def host(plugin):
    return Host([plugin])


@pytest.fixture(autouse=True)
def bots(write):
    write("ada.py", "def choose(turn): return turn.legal[-1]\ndef finish(outcome): pass")
    write("lin/main.py", PROGRAM)
    write("lin/bot.toml", 'run = "python main.py"\nprotocol = "lines"')


@pytest.mark.parametrize(
    ("options", "words"),
    [(TOO_MANY, "with its 5,000 actions, takes 5,"), ({"letters": 5_000_000}, "the view, with")],
)
@pytest.mark.parametrize("command", ["play", "duel", "league", "serve"])
def test_what_cannot_be_sent_is_refused_before_play(
    croupier, league, plugin, command, options, words
):
    if command in ("play", "duel"):
        settings = [f"--set={name}={value}" for name, value in options.items()]
        arguments = [command, "bulk", "./lin", "random", "--plugin", plugin, *settings]
    else:
        bots = {"ada": {"remote": True} if command == "serve" else "ada.py", "staff": "random"}
        file = league(bots, [{"id": "bulk", "options": options}], plugins=[str(plugin)])
        arguments = ["serve", file, "--port", 0] if command == "serve" else ["league", "run", file]
    line = croupier(*arguments, code=2).stderr.splitlines()[-1]
    assert "only in-process bots can play bulk" in line
    assert words in line


def test_check_bot_does_not_blame_the_bot(croupier, plugin):
    settings = [f"--set={name}={value}" for name, value in TOO_MANY.items()]
    line = croupier.refusal("check", "bot", "ada.py", "--plugin", plugin, "--game=bulk", *settings)
    assert "through no fault of the bot's: the ruleset, with its 5,000 actions" in line


def test_in_process_bots_have_no_limit(host):
    ruleset = host.ruleset("bulk", options=TOO_MANY | {"letters": 5_000_000})
    replay = api.play(ruleset, [lambda turn: turn.view and turn.legal[0], "random"], host=host)
    assert replay.places == (1, 1)


def test_a_ruleset_that_no_launched_bot_plays_is_not_refused(croupier, league, plugin, write):
    write("pig.py", "GAMES = ['pig']\ndef choose(turn): return 'hold'")
    games = [{"id": "bulk", "options": TOO_MANY}, {"id": "pig", "options": {"goal": 10}}]
    file = league({"a": "random", "b": "random", "c": "pig.py"}, games, plugins=[str(plugin)])
    assert croupier.json("league", "run", file)["matches"] == 4 + 12


@pytest.mark.parametrize("bot", ["ada.py", "./lin"])
def test_a_large_catalogue_and_large_views_do_not_add_up(play, host, bot):
    ruleset = host.ruleset(
        "bulk", options=NEARLY_TOO_MANY | {"letters": 1_000_000, "growth": 490_000}
    )
    played = play(ruleset, [bot, "random"], matches=4)
    assert [(replay.faults, replay.places) for replay in played] == [([], (1, 1))] * 4
    assert played.incidents == []


def test_several_large_rulesets_do_not_add_up(croupier, league, plugin):
    options = [{"picks": 900, "width": 500}, NEARLY_TOO_MANY, NEARLY_TOO_MANY | {"letters": 1}]
    games = [{"id": "bulk", "options": each} for each in options]
    file = league({"ada": "ada.py", "staff": "random"}, games, plugins=[str(plugin)], meetings=2)
    croupier("league", "run", file)
    assert [(line.get("faults"), line["places"]) for line in croupier.exported()] == [
        (None, [1, 1])
    ] * 6


@pytest.mark.parametrize("bot", ["ada.py", "./lin"])
@pytest.mark.parametrize("option", ["growth", "extra_growth"])
def test_a_turn_that_grows_too_large_voids_its_match(play, host, bot, option):
    played = play(host.ruleset("bulk", options={option: 2_500_000}), [bot, "random"], matches=2)
    for replay in played:
        assert replay.void.startswith("a turn, with its view, extras, legal actions and history,")
        assert (len(replay.steps), replay.faults) == (2, [])
    assert played.incidents == []


def test_a_practice_server_refuses_what_cannot_be_sent(serve, dial, plugin):
    options = [f"{name}={value}" for name, value in TOO_MANY.items()]
    bot = dial(serve("--plugin", plugin), practice={"game": "bulk", "options": options})
    status, words = bot.refusal()
    assert (status, "with its 5,000 actions" in words) == ("INVALID_ARGUMENT", True)


@pytest.mark.parametrize(
    ("options", "words"),
    [(TOO_MANY, "with its 5,000 actions"), ({"growth": 1_000_000}, "the view, with any extras")],
)
def test_check_game_tells_the_games_author(croupier, plugin, options, words):
    settings = [f"--set={name}={value}" for name, value in options.items()]
    assert words in croupier("check", "game", "bulk", "--plugin", plugin, *settings, code=1).stdout


@pytest.mark.parametrize(("options", "causes"), [(NEARLY_TOO_MANY, []), ({}, ["timeout"])])
def test_a_bot_has_time_to_read_a_large_catalogue(play, host, write, manual_clock, options, causes):
    source = """
        import bot_time
        delays = [3]
        def choose(turn):
            bot_time.spend(delays.pop() if delays else 0)
            return turn.legal[0]
    """
    write("slow.py", source)
    [replay] = play(host.ruleset("bulk", options=options), ["slow.py", "random"], move_seconds=1)
    assert [fault.cause for fault in replay.faults] == causes
