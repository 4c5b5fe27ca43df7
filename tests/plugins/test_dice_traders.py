import json
import pickle

import pytest

from croupier import Choice, InputError, State
from croupier_dice.dice_traders.bots import baseline
from croupier_dice.dice_traders.rules import GOODS
from croupier_tournament import run_balance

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


def drafts_of_eights(ruleset, drafts):
    """Deal the patron, the broker and the speculator their sheets, and roll nothing but eights."""
    state = State(ruleset)
    for face in (4, 2, 3):
        state.roll([face])
    for _ in range(drafts):
        state.roll((8, 8, 8))
    return state.game


@pytest.mark.parametrize(
    ("options", "recorded", "kept"),
    [({}, False, 4), ({"eights": 2}, False, 2), ({}, True, 5), ({"eights": 4}, True, 4)],
)
def test_eights_have_four_boxes_unless_a_record_lacks_the_option(host, options, recorded, kept):
    ruleset = host.ruleset("dice-traders", ["spice-of-life"], options, 3, recorded=recorded)
    extras = drafts_of_eights(ruleset, 5).extras(0)
    assert extras["abilities"] == ["patron", "broker", "speculator"]
    assert extras["eights"] == extras["marked"] == [kept] * 3
    copied = pickle.loads(pickle.dumps(ruleset))
    assert drafts_of_eights(copied, 5).extras(0) == extras


def test_a_box_is_marked_even_for_nothing_but_never_by_the_hoarder(host, after):
    ruleset = host.ruleset("dice-traders", ["spice-of-life"], {"eights": 1}, 3)
    # The raider raids, the artisan has nothing to swap, and the hoarder rolls again.
    state = after(ruleset, [1], [2], [4], (8, 8, 8), "raid oil", [1])
    assert state.game.extras(0)["abilities"] == ["raider", "artisan", "hoarder"]
    assert state.game.extras(0)["marked"] == [1, 1, 0]
    state.roll((8, 8, 8))
    state.roll([2])
    assert (state.view(0).draft, state.game.extras(0)["marked"]) == (3, [1, 1, 0])


def test_baseline_takes_the_eight_that_the_patron_wants(host, play):
    ruleset = host.ruleset("dice-traders", ["spice-of-life"], seats=6)
    taken = []

    def watched(turn):
        action, extras = baseline(turn), turn.extras
        patron = extras["abilities"].index("patron")
        is_next = patron == (turn.seat + 1) % 6 and extras["marked"][patron] < 4
        if is_next and action.kind == "take" and list(turn.view.pool).count(8) == 1:
            taken.append(action == "take 8")
        return action

    play(ruleset, [watched] * 6, matches=40)
    assert len(taken) > 50
    assert sum(taken) / len(taken) > 0.6


def test_fewer_boxes_cut_the_patrons_wins(host):
    def patrons_wins(eights):
        ruleset = host.ruleset("dice-traders", ["spice-of-life"], {"eights": eights}, seats=6)
        report = run_balance(ruleset, bot=baseline, matches=60, seed="test", host=host)
        assert sum(each["wins"] for each in report["roles"]) == pytest.approx(1)
        return next(each["wins"] for each in report["roles"] if each["role"] == "patron")

    assert patrons_wins(2) < patrons_wins(4) < 0.8


def test_each_decision_of_spice_of_life_has_its_own_prompt(host, play):
    ruleset, prompts = host.ruleset("dice-traders", ["spice-of-life"], seats=6), set()
    for replay in play(ruleset, ["random"] * 6, matches=5):
        state = State(ruleset)
        for step in replay.steps:
            if isinstance(wait := state.waiting, Choice):
                prompts.add((wait.legal[0].kind, state.game.choice_prompt(wait.seat)[:4]))
            state.apply(step)
    assert prompts == {
        ("take", "Take"),
        ("convert", "Choo"),
        ("trade", "Call"),
        ("raid", "Name"),
        ("swap", "Swap"),
        ("double", "Doub"),
        ("join", "Join"),
    }
