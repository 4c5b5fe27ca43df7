import json
import math
from functools import reduce
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import UninterpretedOption
from google.protobuf.struct_pb2 import ListValue, Struct

from croupier import HouseRule, InputError, Result
from croupier.rules.compose import compose
from croupier_dice.pig import Pig

WRITER = """
    def choose(turn):
        open("seen", "w").write(repr((vars(turn.view), turn.extras)))
        return "hold"
"""
PROGRAM = """
    import json, sys
    print("{}", flush=True)
    for line in sys.stdin:
        open("../line", "w").write(line)
        print(json.dumps({"id": json.loads(line)["id"], "label": "hold"}), flush=True)
"""


@pytest.fixture(autouse=True)
def bots(write):
    write("ada.py", WRITER)
    write("lin/main.py", PROGRAM)
    write("lin/bot.toml", 'run = "python main.py"\nprotocol = "lines"')


def nested(depth):
    return reduce(lambda inner, _: {"in": inner}, range(depth), 1)


def pig_with(**methods):
    return compose(
        Pig, [type("Odd", (HouseRule, Pig), {"name": "odd", **methods})], {"goal": 30}, 2
    )


def reader(turn):
    reader.seen = vars(turn.view), turn.extras
    return "hold"


def last_line():
    return json.loads(Path("line").read_text(), parse_constant=pytest.fail)


def test_every_kind_of_bot_sees_the_same_values(play):
    values = {"a": [2**53, -(2**53), 10**18, 0.1, 5e-324, None, True, "é"], "b": nested(31)}
    ruleset = pig_with(view=lambda *_: values, extras=lambda *_: values)
    for bot in (reader, "ada.py", "./lin"):
        [replay] = play(ruleset, [bot, bot])
        assert (replay.faults, bool(replay.void)) == ([], False)
    assert reader.seen == (values, values) == (last_line()["view"], last_line()["extras"])
    assert Path("seen").read_text() == repr((values, values))


@pytest.mark.parametrize("method", ["view", "extras"])
@pytest.mark.parametrize(
    ("value", "words"),
    [
        (math.inf, "has inf, which is not JSON compliant"),
        ([{"deep": (math.nan,)}], "has nan"),
        (2**53 + 1, "has a whole number beyond 2^53"),
        (-(10**400), "has a whole number beyond 2^53"),
        (nested(32), "is nested more than 32 deep"),
    ],
    ids=["inf", "nan", "rounded", "huge", "deep"],
)
def test_what_cannot_be_carried_voids_the_match_for_every_kind_of_bot(play, method, value, words):
    odd = {method: lambda _, seat: {} if seat is None else {"odd": value}}
    ruleset = pig_with(**{"view": lambda *_: {}} | odd)
    for bot in (reader, "./lin"):
        [replay] = play(ruleset, [bot, bot])
        assert f"field 'odd' {words}" in replay.void
        assert replay.faults == []


@pytest.mark.parametrize(
    "view", [{"x": math.inf}, Struct(fields={"x": {"number_value": math.inf}})]
)
def test_a_first_view_that_cannot_be_carried_is_refused(view):
    with pytest.raises(InputError, match=r"cannot start: .*field 'x' has inf"):
        pig_with(view=lambda *_: view)


@pytest.mark.parametrize("command", [["games", "pig"], ["new", "bot", "bo", "--game", "pig"]])
def test_a_command_that_describes_such_a_view_says_what_is_wrong(croupier, pig_rule, command):
    rule = pig_rule("odd", "def view(self, seat): return {'x': 0 if seat is None else 3**40}")
    assert "beyond 2^53" in croupier.refusal(*command, "--plugin", rule, "--rule", "odd")


def test_a_typed_view_as_json_has_strings_for_what_a_json_number_cannot_hold(play):
    view = UninterpretedOption(negative_int_value=-(2**53) - 1, double_value=-math.inf)
    play(pig_with(view=lambda *_: view), ["./lin", "random"])
    sent = last_line()["view"]
    assert (sent["negative_int_value"], sent["double_value"]) == ("-9007199254740993", "-Infinity")


@pytest.mark.parametrize(
    ("view", "bot"),
    [
        (ListValue(values=[{"number_value": math.inf}]), "./lin"),
        (UninterpretedOption.NamePart(), "ada.py"),
    ],
    ids=["no JSON form", "a required field is missing"],
)
def test_a_typed_view_that_cannot_be_encoded_voids_the_match(play, view, bot):
    [replay] = play(pig_with(view=lambda *_: view), [bot, bot])
    assert replay.void.startswith("the view cannot be encoded")


def test_an_option_is_never_rounded(host):
    with pytest.raises(InputError, match=r"option `rounds` has a whole number beyond 2\^53"):
        host.ruleset("pennies", options={"rounds": 2**53 + 1})


def test_a_score_is_never_rounded(play):
    ruleset = pig_with(start=lambda game: Pig.start(game) and Result.by_score([2**53 + 1, 0]))
    assert "would be rounded" in play(ruleset, ["random", "random"])[0].void
