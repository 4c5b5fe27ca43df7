import sys

import numpy as np
import pytest

from croupier import Host, InputError, State, bridges
from croupier.bridges import Features
from croupier.bridges.information import format_history


def described(features, state, seat):
    vector = features.observe(state, seat)
    return {name: value for name, value in zip(features.names, vector, strict=True) if value}


def test_a_typed_view_is_flattened_with_lists_counted_from_the_end(host):
    state = State(host.ruleset("liars-dice", options={"dice": 2}))
    state.roll([6, 3])
    state.roll([1, 1])
    state.choose("bid 2 1")
    state.choose("bid 3 2")
    seen = described(Features.of(state.ruleset), state, 0)
    assert seen["(seat 0)"] == seen["dice[-2]"] == seen["bids[-1].seat"] == 1
    assert seen["dice[-1]"] == 3 / 6
    assert seen["bids[-1].quantity"] == 3 / 4


def test_an_untyped_view_and_extras_are_flattened(host):
    assert "round.number" in Features.of(host.ruleset("pennies")).names
    assert "extras.lead" in Features.of(host.ruleset("pig", ["lead"], {"goal": 20})).names


def test_words_and_none_each_get_a_feature(pig_rule):
    extras = "def extras(self, seat): return {'mood': 'bold' if self.turn_total else None}"
    state = State(Host([pig_rule("mood", extras)]).ruleset("pig", ["mood"], {"goal": 12}, 2))
    features = Features({"extras.mood=None": 1, "extras.mood=bold": 1})
    assert features.observe(state, 0).tolist() == [1, 0]
    state.roll([3, 2])
    assert features.observe(state, 0).tolist() == [0, 1]


def test_what_a_seat_has_not_seen_changes_nothing(host):
    ruleset = host.ruleset("liars-dice", options={"dice": 2})
    features, observations = Features.of(ruleset), []
    for hidden in ([1, 1], [6, 5]):
        state = State(ruleset)
        state.roll([4, 2])
        state.roll(hidden)
        state.choose("bid 2 3")
        observations.append([features.observe(state, seat).tolist() for seat in (0, 1)])
    (mine, theirs), (mine_again, theirs_again) = observations
    assert mine == mine_again
    assert theirs != theirs_again


@pytest.mark.parametrize(("game", "rules"), [("pig", ["lead"]), ("pennies", [])])
def test_a_launched_bot_encodes_its_turn_as_the_bridges_do(host, play, write, game, rules):
    ruleset = host.ruleset(game, rules)
    features = Features.of(ruleset)
    features.save("features.json")
    source = """
        from croupier.bridges import Features, information_state
        WANTS_HISTORY = True
        FEATURES = Features.load("features.json")
        def choose(turn):
            print(FEATURES.encode(turn).tolist(), information_state(turn))
            return turn.legal[-1]
    """
    played = play(ruleset, [str(write("printer.py", source)), "random"])
    state, expected = State(ruleset), []
    for step in played[0].steps:
        if step.seat == 0 and hasattr(step, "action"):
            expected.append(
                f"{features.observe(state, 0).tolist()} {format_history(0, state.history(0))}"
            )
        state.apply(step)
    assert len(expected) >= 3
    assert played.output.decode().splitlines() == expected


def test_a_number_beyond_any_in_the_survey_is_bounded(host):
    state = State(host.ruleset("pig", options={"goal": 5000}))
    assert np.array_equal(Features({"goal": 1}).observe(state, 0), [1000])


@pytest.mark.parametrize("text", ["[1]", "{", '{"a": null}'])
def test_a_file_that_holds_no_features_is_refused(write, text):
    with pytest.raises(InputError, match="holds no features"):
        Features.load(write("features.json", text))


@pytest.mark.parametrize(
    ("module", "bridge", "extra"),
    [("pettingzoo", "pettingzoo_env", "pettingzoo"), ("pyspiel", "openspiel_game", "openspiel")],
)
def test_a_missing_library_names_its_extra(host, monkeypatch, module, bridge, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"pip install '\.\[{extra}\]'"):
        getattr(bridges, bridge)(host.ruleset("pig"))
