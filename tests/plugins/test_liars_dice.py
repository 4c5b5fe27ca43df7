import pytest

from croupier import Cup, HouseRule, Result, Scene
from croupier.rules.compose import compose
from croupier_dice.liars_dice import LiarsDice

CUPS = [(2, 2, 2, 5, 6), (2, 3, 3, 4, 1)]


def test_the_printed_example(host, after):
    bids = ["bid 2 2", "bid 2 3", "bid 3 2", "bid 3 3", "bid 4 2", "challenge"]
    assert after(host.ruleset("liars-dice"), *CUPS, *bids).waiting.places == (1, 2)


def test_a_bid_must_be_higher(host, after):
    assert len(after(host.ruleset("liars-dice"), *CUPS).waiting.legal) == 54
    legal = after(host.ruleset("liars-dice"), *CUPS, "bid 10 4").waiting.legal
    assert legal == ("bid 10 5", "bid 10 6", "challenge")


@pytest.mark.parametrize(
    ("rules", "bid", "holds"),
    [([], "bid 5 2", False), (["wild-ones"], "bid 5 2", True), (["wild-ones"], "bid 2 1", False)],
)
def test_wild_ones_count_toward_every_bid_and_only_once(host, after, rules, bid, holds):
    state = after(host.ruleset("liars-dice", rules), *CUPS, bid, "challenge")
    assert (state.waiting.places[0] == 1) == holds


@pytest.mark.parametrize("seat", [0, None])
def test_nothing_of_a_hidden_cup_shows_until_the_challenge(host, after, seat):
    def seen(other_cup, *labels):
        state = after(host.ruleset("liars-dice"), CUPS[0], other_cup, "bid 2 2", *labels)
        return state.view(seat), state.text(seat, "ab"), state.history(seat)

    assert seen(CUPS[1]) == seen((6, 6, 6, 6, 6))
    view, _, history = seen(CUPS[1], "challenge")
    assert tuple(view.shown[1].dice) == history[1].faces == (4, 3, 3, 2, 1)


@pytest.mark.parametrize(("bid", "places"), [("bid 4 2", (2, 1)), ("bid 3 2", (1, 2))])
def test_spot_on_beats_only_a_bid_that_is_exact(host, after, bid, places):
    ruleset = host.ruleset("liars-dice", ["spot-on"])
    assert "exact" not in after(ruleset, *CUPS).waiting.legal
    assert after(ruleset, *CUPS, bid, "exact").waiting.places == places


def test_losers_of_their_last_die_are_skipped_and_placed_in_order(host, after):
    ruleset = host.ruleset("liars-dice", ["lose-a-die"], {"dice": 1}, 3)
    first = [[2], [3], [4], "bid 1 2", "challenge"]
    view = after(ruleset, *first, [5], [5]).view(None)
    assert (view.dice_counts, view.speaker, view.shown[1].dice) == ([1, 0, 1], 2, [3])
    assert after(ruleset, *first, [5], [5], "bid 2 5", "challenge").waiting == Result((2, 3, 1))


def test_a_round_can_open_with_fewer_dice_left_than_the_least_opening(host, after):
    ruleset = host.ruleset("liars-dice", ["lose-a-die"], {"dice": 2, "opening": 4})
    state = after(ruleset, [2, 3], [4, 5], "bid 4 2", "challenge", [1], [1, 2])
    assert state.waiting.legal == tuple(f"bid 3 {face}" for face in range(1, 7))


@pytest.mark.parametrize(
    ("bids", "lowest_ones", "lowest_other"),
    [
        ([], None, "bid 1 2"),
        (["bid 5 6"], "bid 3 1", "bid 6 2"),
        (["bid 5 6", "bid 3 1"], "bid 4 1", "bid 7 2"),
    ],
)
def test_perudo_halves_and_doubles_bids_on_ones(host, after, bids, lowest_ones, lowest_other):
    legal = after(host.ruleset("liars-dice", ["perudo"]), *CUPS, *bids).waiting.legal
    raises = sorted((action for action in legal if action.args), key=lambda bid: bid.args)
    assert next((bid for bid in raises if bid.args[1] == 1), None) == lowest_ones
    assert next(bid for bid in raises if bid.args[1] != 1) == lowest_other


def test_palifico_has_nothing_wild_and_one_face_for_one_round(host, after):
    ruleset = host.ruleset("liars-dice", ["perudo"], {"dice": 2}, 3)
    steps = [[2, 2], [2, 2], [2, 2], "bid 6 5", "challenge", [1], [1, 3], [3, 3], "bid 3 1"]
    state = after(ruleset, *steps)
    assert (state.view(0).wild_faces, state.game.extras(0)) == ([], {"palifico": True})
    assert state.waiting.legal == ("bid 4 1", "bid 5 1", "challenge")
    assert after(ruleset, *steps, "challenge").view(0).wild_faces == [1]


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("three fours", "bid 3 4"),
        ("bid ten sixes!", "bid 10 6"),
        ("12 5's", "bid 12 5"),
        ("one ace", "bid 1 1"),
        ("liar!", "challenge"),
        ("fours", None),
    ],
)
def test_table_talk(after, typed, label):
    assert after("liars-dice").game.shorthand(typed) == label


def test_the_picture_shows_a_seat_its_new_dice_when_a_round_cost_no_die(host, after):
    class Again(HouseRule, LiarsDice):
        name = "again"

        def lost(self, loser):
            return self.begin_round(loser)

    ruleset = compose(LiarsDice, [Again], {"dice": 1}, 2)
    state = after(ruleset, [1], [2], "bid 2 1", "challenge", [3], [4], "bid 2 3")
    parts = host.picture("liars-dice")(Scene(state.view(1), {}, ruleset, 1, "ab"))
    assert [list(part.faces) for part in parts if isinstance(part, Cup)] == [[], [4]]


def test_a_view_is_the_bots_own_to_change(after):
    state = after("liars-dice", (6, 6, 3, 2, 1), (5, 4, 4, 1, 1), "bid 2 6")
    untouched = state.view(1).SerializeToString()
    view = state.view(1)
    view.dice[0], view.bids[0].face = 1, 1
    assert state.view(1).SerializeToString() == untouched != view.SerializeToString()
