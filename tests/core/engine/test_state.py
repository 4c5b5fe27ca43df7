import copy
import pickle

import pytest

from croupier import Action, Choice, Game, IllegalStepError, Result, Roll, State, option, rank
from croupier.engine.steps import Step
from croupier.replays.narration import Narrator
from croupier.rules.compose import compose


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
    assert state.history(0) == [Step(seat=0, dice=2, sides=6, faces=(3, 2))]


def test_a_game_without_text_shows_its_view_and_a_rule_its_extras(host):
    assert "points: [0, 0]" in State(host.ruleset("pennies")).text(0, "ab")
    assert State(host.ruleset("pig", ["lead"])).text(0, "ab").endswith("Goal: 100.\nlead: 0")


class Sly(Game):
    """Seat 0 rolls and chooses in secret, and only the roll is shown, to seat 1."""

    id = "sly"
    seat_counts = range(3, 4)
    pile = option([1, 2], "Cards.")

    def actions(self):
        return [Action("a"), Action("b")]

    def start(self):
        self.card = self.pile.pop()
        return Roll(0, 1, self.rolled, seen_by=[0], tag="die")

    def rolled(self, faces):
        return Choice(0, self.actions()[: faces[0]], self.chose, seen_by=[0])

    def chose(self, action):
        self.reveal("die", to=[1])
        return Roll(1, 1, lambda faces: Result([1, 1, 1]))

    def view(self, seat):
        return {"values": self.card}


def test_a_reveal_shows_the_tagged_step_to_the_named_seats_alone():
    state = State(compose(Sly, [], {}, 3))
    state.roll([5])
    state.choose("a")
    assert state.history(1) == [Step(0, 1, 6, (5,)), Step(0)]
    assert state.history(2) == [Step(0, 1, 6), Step(0)]


def test_a_telling_does_not_show_whether_a_secret_choice_was_forced():
    forced, free = (State(compose(Sly, [], {}, 3)) for _ in range(2))
    forced.roll([1])
    free.roll([2])
    free.choose("b")
    told = []
    for state in (forced, free):
        state.roll([3])
        told.append(list(Narrator("abc", seat=2).new_lines(state.events, [])))
    assert told[0] == told[1]


def test_a_copy_of_a_state_that_waits_on_a_lambda_plays_on():
    state = State(compose(Sly, [], {}, 3))
    state.roll([1])
    (twin := state.copy()).roll([1])
    assert (type(state.waiting), type(twin.waiting)) == (Roll, Result)


def test_each_match_has_its_own_copy_of_a_list_option():
    ruleset = compose(Sly, [], {"pile": "[3, 4]"}, 3)
    assert [State(ruleset).view(0).values for _ in range(3)] == [4, 4, 4]
    assert ruleset.options == {"pile": [3, 4]}
