import signal

import pytest

from croupier.bots.spec import parse_spec
from croupier_tournament.tune.ranges import parse_ranges

ONE_DIE = ["pig", "--rule", "one-die"]
SHORT = ["pig", "--set", "goal=20", "--seed", 1, "--move-seconds", 20]

# It speaks lines, as a bot in any language may, and holds at `limit` plus `shift`.
LINES_BOT = """
    import json, os, sys
    params = json.loads(os.environ["CROUPIER_PARAMS"])
    print("{}", flush=True)
    for turn in map(json.loads, sys.stdin):
        holds = turn["view"]["turn_total"] >= params["limit"] + params["shift"]
        print(json.dumps({"id": turn["id"], "label": "hold" if holds else "roll"}), flush=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("bounds", "seed"), [("1:100", 1), ("5:50", 2)])
def test_it_finds_when_to_hold_at_pig(croupier, bounds, seed):
    options = ["--range", f"limit={bounds}", "--seed", seed]
    tuned = croupier.json("tune", *ONE_DIE, "hold-at:limit=5", *options)
    assert 20 <= (limit := tuned["parameters"]["limit"]) <= 35
    assert type(limit) is int
    duel = tuned["duel"]
    assert (duel["first"], duel["second"]) == (f"hold-at:limit={limit}", "hold-at:limit=5")
    assert (duel["verdict"], duel["sequential"], duel["matches"]) == ("first", False, 2000)


def test_the_number_of_workers_changes_nothing(croupier):
    command = ["tune", *SHORT, "hold-at:limit=2", "--range", "limit=1:20", "--matches", 300]
    one, two = (croupier.json(*command, "--workers", workers) for workers in (1, 2))
    assert one == two
    assert one["parameters"]["limit"] > 2


@pytest.mark.slow
def test_it_tunes_several_parameters_of_a_bot_in_any_language(croupier, write):
    write("bot/main.py", LINES_BOT)
    write("bot/bot.toml", 'run = "python main.py"\nprotocol = "lines"')
    ranges = ["--range", "limit=1:15", "--range", "shift=0.0:5", "--matches", 600]
    tuned = croupier.json("tune", *SHORT, "./bot:limit=1,shift=0,note=kept", *ranges)
    assert [*map(type, tuned["parameters"].values())] == [int, float]
    assert parse_spec(tuned["bot"]).params == tuned["parameters"] | {"note": "kept"}
    assert (tuned["duel"]["verdict"], tuned["duel"]["faults"]) == ("first", [])


@pytest.mark.slow
def test_values_that_crash_the_bot_are_avoided(croupier, write):
    source = """
        def choose(turn, n=1):
            assert n < 12
            return "hold" if turn.view.turn_total >= n else "roll"
    """
    write("bot.py", source)
    tuned = croupier.json("tune", *SHORT, "bot.py:n=1", "--range", "n=1:30", "--matches", 500)
    assert 1 < tuned["parameters"]["n"] < 12


def test_ctrl_c_says_where_to_carry_on(croupier):
    command = ["tune", *ONE_DIE, "hold-at:limit=5", "--range", "limit=1:50", "--matches", 2_000_000]
    process = croupier.start(*command)
    while "searching" not in (line := process.stderr.readline()):
        assert line
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, output) == (130, "")
    assert "to carry on, tune from these values" in errors


@pytest.mark.parametrize(
    ("bounds", "error"),
    [
        ("limit", "is not NAME=LOW:HIGH"),
        ("limit=5-50", "is not NAME=LOW:HIGH"),
        ("limit=1:inf", "is not NAME=LOW:HIGH"),
        ("limit=9:5", "LOW must be below HIGH"),
        ("playout=5:50", "did you mean `playouts`"),
        ("playouts=5.0:50", "must be a whole number"),
    ],
)
def test_a_bad_range_is_refused(croupier, bounds, error):
    assert error in croupier.refusal("tune", "pig", "search", "--range", bounds)


def test_a_range_covers_its_bounds_and_no_more():
    whole, real = parse_ranges([" a = -2 : 3 ", "b=1e-3:.5"])
    assert sorted({whole.value_at(n / 100) for n in range(101)}) == [-2, -1, 0, 1, 2, 3]
    assert [whole.value_at(whole.point_of(value)) for value in (-9, 0, 3)] == [-2, 0, 3]
    assert [real.value_at(point) for point in (0, 0.5, 1)] == [0.001, 0.251, 0.5]
