import pytest

from croupier import Action, InputError, State
from croupier.engine.typed_actions import matching_actions, read_action


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" BID 3, 4 ", ["bid 3 4"]),
        ("b 3 4", ["bid 3 4"]),
        ("3 5", ["bid 3 5"]),
        ("c", ["challenge"]),
        ("bid 3", ["bid 3 4", "bid 3 5"]),
        ("bid 3 6", []),
        ("challenge 3", []),
    ],
)
def test_what_a_person_may_type(typed, meant):
    assert (
        matching_actions(typed, [Action("bid", 3, 4), Action("bid", 3, 5), Action("challenge")])
        == meant
    )


def test_a_games_shorthand_is_read_and_never_taken_for_another_action(host):
    state = State(host.ruleset("confidence"))
    state.roll([6, 6, 2, 3, 1])
    assert read_action(" Pair of 3s ", state.waiting.legal, state.game) == "claim 3 3 4 2 1"
    state.choose("claim 3 3 6 5 2")
    state.choose(read_action("b", state.waiting.legal, state.game))
    assert read_action("k 2 6 6", state.waiting.legal, state.game) == "keep 6 6 2"
    state.choose("pass")
    with pytest.raises(InputError, match="means `claim 3 3 4 2 1`, which is not legal now"):
        read_action("claim 3 3", state.waiting.legal, state.game)
