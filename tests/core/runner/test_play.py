import asyncio
import io

import pytest

import croupier as api
from croupier import Host, InputError, Replay

HOLD_AT_20 = 'choose = lambda turn: "hold" if turn.view.turn_total >= 20 else "roll"'


def hold_at_20(turn):
    return "hold" if turn.view.turn_total >= 20 else "roll"


class HoldAt20:
    def choose(self, turn):
        return hold_at_20(turn)


def test_every_form_of_a_bot_plays_the_match_that_the_command_plays(croupier, write):
    file = write("ada.py", HOLD_AT_20)
    line = croupier.json("play", "pig", "hold-at:limit=20", "random", "--seed", 7, "--in-order")
    forms = {"hold_at_20": hold_at_20, "HoldAt20": HoldAt20, "ada": file}
    for name, bot in (forms | {"hold-at:limit=20": "hold-at:limit=20"}).items():
        replay = api.play("pig", [bot, "random"], seed=7)
        assert isinstance(replay, Replay)
        assert (replay.bots, replay.faults) == ([name, "random"], [])
        assert (list(replay.scores), len(replay.steps)) == (line["scores"], len(line["steps"]))


def test_the_seed_decides_the_dice():
    ruleset = Host().ruleset("pig", seats=4)
    steps = [api.play(ruleset, ["random"] * 4, seed).steps for seed in (0, "0", 1, None, None)]
    assert steps[0] == steps[1]
    assert len(set(map(tuple, steps))) == 4


def test_a_bot_that_raises_loses_and_the_replay_says_why():
    replay = api.play("pig", [lambda turn: 1 / 0, "random"], seed=1)
    [fault] = replay.faults
    assert (replay.places, fault.seat, fault.cause) == ((2, 1), 0, "crash")
    assert "ZeroDivisionError" in fault.detail


def test_a_person_plays_at_the_terminal(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("hold\n" * 1000))
    replay = api.play("pig", ["you", "baseline"], seed=1)
    assert (replay.bots, replay.faults) == (["you", "baseline"], [])
    assert "you played hold" in capsys.readouterr().out


def test_it_plays_inside_a_running_event_loop_as_in_a_notebook():
    async def cell():
        return api.play("pig", ["baseline", "random"], seed=1)

    assert asyncio.run(cell()) == api.play("pig", ["baseline", "random"], seed=1)


def test_a_host_brings_the_games_of_its_plugin_files(host):
    assert api.play("pennies", ["random", "random"], host=host).game == "pennies"


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        (["random"], "needs a bot for each seat, and `bots` has 1"),
        ("ab", "must be a list"),
        (hold_at_20, "must be a list"),
        (["random", None], "a bot must be a name, a path, a function or a class, not None"),
        (["random", "randon"], "did you mean `random`"),
        (["random", "missing.py"], "missing.py: no such file"),
    ],
)
def test_bad_bots_are_refused(bots, message):
    with pytest.raises(InputError, match=message):
        api.play(Host().ruleset("pig"), bots)
