import copy
import pickle

import pytest

from croupier import Action, IllegalStepError, Result, State, rank
from croupier.steps import Step


def test_an_action_is_its_label_and_keeps_its_parts():
    for action in (made := Action("bid", 3, 4), pickle.loads(pickle.dumps(made)), copy.copy(made)):
        assert (action, action.kind, action.args) == ("bid 3 4", "bid", (3, 4))


def test_equal_merits_share_a_place():
    assert rank([5, 9, 5, 1]) == (2, 1, 2, 4)


def test_a_copy_plays_on_by_itself(host):
    state = State(host.ruleset("pennies", options={"rounds": 1}))
    state.choose("show heads")
    twin = state.copy()
    twin.choose("show heads")
    assert twin.waiting == Result((1, 2), (1, 0))
    assert state.view(0).points == [0, 0]
    assert state.history(1) == [Step(0, 0)]
    state.choose("show tails")
    assert state.waiting == Result((2, 1), (0, 1))


def test_a_secret_choice_is_hidden_until_it_is_revealed(host):
    state = State(host.ruleset("pennies"))
    state.choose("show heads")
    assert [state.history(seat)[0].action for seat in (0, 1, None)] == ["show heads", None, None]
    state.choose("show tails")
    state.choose("show tails")
    assert [step.action for step in state.history(None)] == ["show heads", "show tails", None]


def test_a_card_cannot_be_drawn_twice(host):
    state = State(host.ruleset("high-card"))
    state.roll([4])
    with pytest.raises(IllegalStepError, match="cannot be 4"):
        state.roll([4])


def test_a_refused_step_changes_nothing(host):
    state = State(host.ruleset("pig"))
    for wrong in (
        lambda: state.choose("hold"),
        lambda: state.roll([7, 1]),
        lambda: state.roll([2]),
    ):
        with pytest.raises(IllegalStepError):
            wrong()
    state.roll([2, 3])
    for wrong in (lambda: state.choose("fold"), lambda: state.roll([2, 3])):
        with pytest.raises(IllegalStepError):
            wrong()
    assert state.history(0) == [Step(0, 2, (3, 2))]


def test_a_game_without_text_shows_its_view_and_a_rule_its_extras(host):
    assert "points: [0, 0]" in State(host.ruleset("pennies")).text(0, "ab")
    assert State(host.ruleset("pig", ["lead"])).text(0, "ab").endswith("Goal: 100.\nlead: 0")
