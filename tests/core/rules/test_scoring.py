"""What a game declares of its scores and its partners, and what the host makes of that."""

import pickle

import pytest

from croupier import Action, Choice, Game, Host, InputError, Result
from croupier.rules.compose import compose
from croupier.rules.ruleset import RulesetInfo


def ruleset_of(result=Result([1, 3, 1, 3]), rank_by=None, **declared):  # noqa: B008
    class Once(Game):
        id, seat_counts = "once", [4]

        def actions(self):
            return [Action("a"), Action("b")]

        def start(self):
            return Choice(2, self.actions(), self.chose)

        def chose(self, action):
            return result or Choice(2, self.actions(), self.chose)

        def scores(self):
            return None if result else [5, 4, 1, 4]

        def view(self, seat):
            return {}

    return compose(type("Once", (Once,), declared), [], {}, None, rank_by)


def test_sides_are_in_order_of_their_first_seats_and_survive_the_protocol():
    ruleset = ruleset_of(partnerships=[[3, 1], [2]], score_range=(-1, 2.5), rank_by="Score")
    for each in (ruleset, RulesetInfo.from_message(ruleset.message())):
        assert (each.sides, each.rank_by) == (((0,), (1, 3), (2,)), "score")
        assert each.scoring.score_range == (-1, 2.5)
        assert each.by_seat("abc") == ("a", "b", "c", "b")


def test_a_users_choice_of_ranking_survives_a_pickle():
    ruleset = pickle.loads(pickle.dumps(Host().ruleset("pig", rank_by="score")))
    assert (ruleset.rank_by, Host().ruleset("pig").rank_by) == ("score", "wins")


def test_one_side_is_always_ranked_by_score():
    assert ruleset_of(partnerships=[range(4)]).rank_by == "score"
    with pytest.raises(InputError, match="only one side here, so it must be ranked by score"):
        ruleset_of(partnerships=[range(4)], rank_by="wins")


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        ({"partnerships": [0, 2]}, r"must be like \[\(0, 2\)"),
        ({"partnerships": [(0, 4)]}, "only the seats from 0 to 3"),
        ({"partnerships": [(0, 1), (1, 2)]}, "name a seat twice"),
        ({"score_range": 100}, r"must be like \(0, 100\)"),
        ({"score_range": (2, 2)}, r"must be like \(0, 100\)"),
        ({"score_range": (0, float("inf"))}, r"must be like \(0, 100\)"),
        ({"rank_by": "points"}, "unknown ranking `points`"),
    ],
)
def test_a_declaration_that_makes_no_sense_is_refused(declared, complaint):
    with pytest.raises(InputError, match=complaint):
        ruleset_of(**declared)


@pytest.mark.parametrize(
    ("result", "complaint"),
    [
        (Result([1, 2, 3, 3]), "separate partners"),
        (Result.by_score([9, 0, 9, 0]), "not all within the game's `score_range`"),
    ],
)
def test_a_result_that_breaks_the_declarations_voids_its_match(play, result, complaint):
    ruleset = ruleset_of(result, partnerships=[(0, 2), (1, 3)], score_range=(0, 5))
    [replay] = play(ruleset, ["random"] * 4)
    assert complaint in replay.void


def test_a_fault_puts_the_partner_last_too(play):
    ruleset = ruleset_of(partnerships=[(0, 2), (1, 3)])
    [replay] = play(ruleset, ["random", "random", lambda turn: "neither", "random"])
    assert (replay.places, [fault.seat for fault in replay.faults]) == ((3, 1, 3, 1), [2])


def test_at_the_step_limit_partners_are_placed_by_their_mean_score(play):
    ruleset = ruleset_of(None, partnerships=[(0, 2), (1, 3)])
    [replay] = play(ruleset, ["random"] * 4, step_limit=3)
    assert (replay.places, replay.scores) == ((3, 1, 3, 1), (5, 4, 1, 4))
