import json
import re
from pathlib import Path

import pytest

from croupier.engine.faults import Cause

PROGRAM = """
import fcntl, json, os, signal, subprocess, sys, termios, time
def wait_for_relay():
    while any(fcntl.ioctl(1, termios.FIONREAD, bytes(4))):
        time.sleep(0.01)
print({hello!r}, flush=True)
for line in sys.stdin:
    open("lines", "a").write(line)
    turn = json.loads(line)
    answer = {{"id": turn["id"], "label": turn.get("legal", [""])[-1]}}
    if turn["match"] == 2:
        {mischief}
    print(json.dumps(answer), flush=True)
"""


@pytest.fixture
def program(write):
    def program(mischief="pass", hello="{}"):
        write("ada/main.py", PROGRAM.format(hello=hello, mischief=mischief))
        write("ada/bot.toml", 'run = "python main.py"\nprotocol = "lines"')
        return "./ada"

    return program


def lines():
    return Path("ada/lines").read_text().splitlines()


def test_the_manuals_cpp_bot_plays_as_hold_at_does(require, root, write, croupier):
    require("g++")
    page = (root / "docs/protocol.md").read_text()
    for source, name in re.findall(r"```\w+\n((?://|#) (holder/\S+)\n.*?)```", page, re.DOTALL):
        write(name, source)
    write("holder.py", "def choose(turn): return ['roll', 'hold'][turn.view.turn_total >= 20]")
    told = [
        croupier("play", "pig", bot, "random", "--seed", 1) for bot in ("./holder", "holder.py")
    ]
    assert told[0].stdout == told[1].stdout


def test_a_line_has_the_manuals_keys_in_order(play, program, root):
    play("pig", [program(), "random"])
    [shown] = re.findall(r"```json\n(.*)", (root / "docs/protocol.md").read_text())
    sent, shown = json.loads(lines()[0]), json.loads(shown)
    assert list(sent) == list(shown)
    assert (sent["view"].keys(), sent["ruleset"]) == (shown["view"].keys(), shown["ruleset"])
    assert " " not in lines()[0]


def test_history_and_outcomes_come_if_they_are_asked_for(play, program):
    bot = program(hello='{"wants_history": true, "wants_outcomes": true}')
    [replay] = play("pennies", ["random", bot])
    first, *_, last = map(json.loads, lines())
    assert first["history"] == [{"seat": 0, "action": None}]
    assert [step["action"] for step in last["history"]] == [step.action for step in replay.steps]
    assert last["places"] == list(replay.places)
    assert last["view"]["points"] == last["scores"]


def test_stray_output_is_logged_and_upsets_nothing(play, program):
    mischief = (
        "print('thinking', '{\"id\": 0}', '[' * 200_000, sep='\\n', flush=True);"
        " os.write(1, b'\\xff\\n'); print('aside', file=sys.stderr)"
    )
    played = play("pennies", [program(mischief), "random"], matches=3)
    assert not any(replay.faults for replay in played)
    for words in (b"thinking\n", b"aside", b"\xff", b'Ignored {"id": 0}: the answer needs "id":'):
        assert words in played.output


@pytest.mark.parametrize(
    ("mischief", "cause", "detail"),
    [
        ("sys.exit(3)", Cause.CRASH, "exited with code 3"),
        ("sys.exit(0)", Cause.CRASH, "exited with code 1"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", Cause.CRASH, "signal 11"),
        ("os.kill(os.getpid(), signal.SIGKILL)", Cause.CRASH, "signal 9"),
        ("subprocess.Popen(['sleep', '600']); sys.exit(3)", Cause.CRASH, "exited with code 3"),
        ("answer['error'] = 'gave up'", Cause.CRASH, "gave up"),
        ("answer['label'] = 'fold'", Cause.ILLEGAL, "fold"),
        ("answer['move'] = answer.pop('label')", Cause.ILLEGAL, "'move'"),
    ],
)
def test_a_failure_costs_its_own_match(play, program, mischief, cause, detail):
    played = play("pennies", [program(mischief), "random"], matches=3, turns_at_once=1)
    [(match, fault)] = [(replay.match, fault) for replay in played for fault in replay.faults]
    assert (match, fault.cause) == (2, cause)
    assert detail in fault.detail


def test_a_program_is_under_the_same_clock(play, program, manual_clock):
    bot = program("import bot_time; bot_time.hang()")
    played = play("pennies", [bot, "random"], matches=2, move_seconds=1)
    assert [fault.cause for fault in played[1].faults] == [Cause.TIMEOUT]


def test_a_bad_hello_says_what_is_wrong(croupier, program):
    line = croupier.refusal("play", "pig", program(hello='{"game": "pig"}'), "random")
    assert 'no field named "game"' in line


@pytest.mark.parametrize(
    "mischief",
    [
        "print(line, end='')",
        "print(json.dumps({'id': turn['id'], 'depth': 3}))",
        "print('show heads', answer, json.dumps(answer, indent=1), sep='\\n')",
        "os.write(1, b'\\xef\\xbb\\xbf%s\\r\\n' % json.dumps(answer).encode()); continue",
        "answer = turn | answer",
    ],
)
def test_the_real_answer_counts(play, program, mischief):
    played = play("pennies", [program(mischief), "random"], matches=2)
    assert not any(replay.faults for replay in played)
    assert {step.action for step in played[1].steps if step.seat == 0} == {"show tails"}
    assert b"No answer" not in played.output


@pytest.mark.parametrize(
    ("mischief", "words"),
    [
        ("pass", "must flush"),
        ("os.write(1, json.dumps(answer).encode())", "no newline"),
        ("print(json.dumps(answer | {'id': 0}))", 'wrong "id"'),
        ("print(json.dumps(answer), file=sys.stderr)", "on standard error"),
    ],
)
def test_a_timeout_names_the_mistake(play, program, manual_clock, mischief, words):
    bot = program(f"{mischief}; wait_for_relay(); import bot_time; bot_time.hang()")
    [fault] = play("pennies", [bot, "random"], matches=2, move_seconds=1)[1].faults
    assert fault.cause is Cause.TIMEOUT
    assert fault.detail.startswith("no answer within 1 s: ")
    assert words in fault.detail


def test_a_missing_hello_is_named(play, write, manual_clock):
    write("ada/main.py", "import bot_time; bot_time.hang()")
    write("ada/bot.toml", 'run = "python main.py"\nprotocol = "lines"')
    [fault] = play("pennies", ["./ada", "random"])[0].faults
    assert "as it gave no hello" in fault.detail
    assert "flush" in fault.detail
