import subprocess
import sys

import pytest

from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.faults import Cause

# Its choice depends on everything that it is given, and it writes down every outcome.
WITNESS = """
    import zlib

    WANTS_HISTORY = True

    def shared(seen):
        ruleset = seen.ruleset
        return repr((
            seen.match, seen.seat, seen.aliases, str(seen.view), seen.extras, seen.history,
            ruleset.game, ruleset.rules, ruleset.options, ruleset.seats,
            [(action.kind, action.args, action.label) for action in ruleset.actions],
        ))

    class Witness:
        def __init__(self, log="", salt=0):
            self.log, self.memory = log, salt

        def choose(self, turn):
            seen = shared(turn) + repr((turn.legal, turn.seed, turn.rng.random()))
            self.memory = zlib.crc32(seen.encode(), self.memory)
            return turn.legal[self.memory % min(len(turn.legal), 8)]

        def finish(self, outcome):
            with open(self.log, "a") as log:
                print(shared(outcome), outcome.places, outcome.scores, self.memory, file=log)
"""


@pytest.mark.parametrize(
    ("game", "rules", "options"),
    [("pig", ["lead"], {"goal": 30}), ("liars-dice", ["wild-ones"], {}), ("pennies", [], {})],
)
def test_a_bot_is_given_the_same_in_process_and_over_grpc(
    play, host, write, tmp_path, game, rules, options
):
    write("witness.py", WITNESS)
    replays, outcomes = [], []
    for trusted in (True, False):
        log = tmp_path / f"{trusted}.log"
        bot = find_entrant(
            host, BotSpec("witness.py", {"log": str(log), "salt": 5}), trusted=trusted
        )
        replays.append(play(host.ruleset(game, rules, options), [bot, bot], matches=30))
        outcomes.append(sorted(log.read_text().splitlines()))
    assert replays[0] == replays[1]
    assert not any(replay.faults or replay.void for replay in replays[0])
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0]) == 60


@pytest.mark.parametrize("body", ["return 'fold'", "return None", "return 3", "1 / 0", "exit(4)"])
def test_a_fault_reads_the_same_in_process_and_over_grpc(play, host, write, body):
    write("bad.py", f"def choose(turn):\n    {body}\n")
    local, remote = (
        play("pig", [find_entrant(host, BotSpec("bad.py", {}), trusted=trusted), "random"])
        for trusted in (True, False)
    )
    assert local == remote
    assert len(local[0].faults) == 1


def test_an_exception_costs_one_match_and_no_restart(play, write):
    write("bot.py", "print('started')\ndef choose(turn):\n    return ['hold'][turn.match == 3]")
    played = play("pig", ["bot.py", "random"], matches=6)
    assert [replay.match for replay in played if replay.faults] == [3]
    assert played.output.count(b"started") == 1
    assert b"In match 3:\nTraceback" in played.output


def test_history_that_was_not_asked_for_says_how_to_ask(play, write):
    write("bot.py", "def choose(turn):\n    return turn.history")
    [fault] = play("pig", ["bot.py", "random"])[0].faults
    assert fault.cause is Cause.CRASH
    assert "WANTS_HISTORY = True" in fault.detail


def test_stray_scripts_with_the_names_of_installed_modules_do_no_harm(play, write):
    write("ada/random.py", "raise SystemExit('shadowed')")
    write("ada/grpc.py", "raise SystemExit('shadowed')")
    write("ada/plan.py", "MOVE = 'hold'")
    write("ada/bot.py", "import random, plan\ndef choose(turn):\n    return plan.MOVE")
    assert play("pig", ["ada", "random"])[0].faults == []


def test_a_bot_connects_directly_whatever_the_proxy(play, write, monkeypatch, dead_proxy):
    for name in ("http_proxy", "https_proxy", "grpc_proxy"):
        monkeypatch.setenv(name, dead_proxy)
    write("bot.py", "def choose(turn):\n    return 'hold'")
    assert play("pig", ["bot.py", "random"])[0].faults == []


def test_the_sdk_imports_nothing_heavy():
    code = "import sys, croupier.sdk.__main__; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "grpc" in loaded
    assert not loaded & {"numpy", "pluggy", "pydantic", "rich", "structlog", "typer", "sqlite3"}
