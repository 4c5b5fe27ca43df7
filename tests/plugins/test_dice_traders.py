import json

import pytest

from croupier import InputError, State
from croupier_dice.dice_traders.rules import GOODS

MINE = [list(GOODS), list(GOODS[::-1]), ["oil", "cloth", "grain", "salt", "wine"]]


def test_sheets_are_dealt_from_those_left_and_the_last_needs_no_roll(host, after):
    view = after(host.ruleset("dice-traders", seats=5), [3], [3], [1], [2]).view(None)
    assert [merchant.sheet for merchant in view.merchants] == [2, 3, 0, 4, 1]
    assert view.merchants[0].faces == ["cloth", "oil", "salt", "grain", "wine"]
    assert view.phase == "acquire"


def test_a_users_sheets_decide_what_a_face_brings(host, after):
    ruleset = host.ruleset("dice-traders", options={"sheets": json.dumps(MINE)})
    merchants = after(ruleset, [1], [1], (1, 1, 1)).view(0).merchants
    assert [GOODS[list(each.stock).index(1)] for each in merchants] == ["grain", "salt", "oil"]


def test_a_good_with_no_box_is_lost_and_trading_frees_none(after):
    state = after("dice-traders", [1], [1], [1], *[(1, 1, 1)] * 9)
    assert state.waiting.scores == (9, 9, 9)  # 3 sold at 2, then 1 at 2, then 1 for having none.


def test_the_stock_left_breaks_a_tie_with_a_wild_mark_as_a_half(host):
    game = State(host.ruleset("dice-traders", seats=4)).game
    game.merchants[0].wilds, game.merchants[1].wilds, game.merchants[2].stock["oil"] = 1, 2, 1
    game.merchants[3].score = 1
    assert game.finish().places == (4, 2, 2, 1)


@pytest.mark.parametrize(
    ("rules", "sheets", "message"),
    [
        ([], "grain", "option `sheets` must be a list"),
        ([], [], "must list 3 to 20 sheets for 3 seats, not 0"),
        ([], MINE * 7, "not 21"),
        ([], list(GOODS), "sheet 0 (counting from 0) is not a list; list each good once"),
        ([], [*MINE, ["slat"]], 'sheet 3 (counting from 0) has "slat", which is not a good'),
        ([], [*MINE, [{"a": []}]], 'has {"a": []}, which is not a good'),
        ([], [*MINE, ["oil", "oil"]], 'has "oil" more than once'),
        ([], [*MINE, list(GOODS[:4])], 'lacks "salt"'),
        (["spice-of-life"], MINE, "must list six sheets, in this order: raider, broker"),
        (["spice-of-life"], MINE * 2, 'sheet 0 (counting from 0) lacks "fish"'),
    ],
)
def test_a_bad_sheet_is_named_with_its_flaw(host, rules, sheets, message):
    with pytest.raises(InputError) as refusal:
        host.ruleset("dice-traders", rules, {"sheets": sheets})
    assert message in str(refusal.value)


def test_a_hoarder_who_declines_keeps_the_good_and_cannot_call_it(host, after):
    ruleset = host.ruleset("dice-traders", ["spice-of-life"], seats=4)
    deal = [[1], [5], [1], [1]]
    # The raider and the hoarder end with grain alone. The others take what is left.
    state = after(ruleset, *deal)
    for _ in range(4):
        state.roll((1, 2, 4, 4))
        while state.view(0).pool:
            state.choose(f"take {(1, 2, 4, 4)[state.waiting.seat]}")
    assert state.waiting.legal == ("join", "decline")
    assert (state.view(1).called, state.view(1).multiplier) == ("grain", 2)
    state.choose("decline")
    raider, hoarder, *_ = state.view(1).merchants
    assert (raider.score, hoarder.score, hoarder.stock[0]) == (8, 1, 4)
