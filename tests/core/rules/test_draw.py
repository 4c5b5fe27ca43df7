"""Draws have the right odds, and work wherever a roll does."""

import pickle
from collections import Counter

import pytest

import croupier as api
from croupier import Draw, Host, IllegalStepError, State
from croupier.bridges import openspiel_game
from croupier.engine.dice import DiceStream, Secret
from croupier.errors import GameError
from croupier.rules.odds import odds_of
from croupier.testing import check_game

DECK = ["ace", "king", "king", "queen"]
SOURCE = """
    from croupier import Action, Choice, Draw, Game, Result, hookimpl

    DECK = ["ace", "king", "king", "queen", "jack"]

    class Pairs(Game):
        id, roll_off = "pairs", 0

        def actions(self): return [Action("stay"), Action("go")]
        def view(self, seat): return {{"hand": self.hands[seat] if seat in self.hands else ()}}

        def start(self):
            self.hands, self.pile = {{}}, list(DECK)
            return Draw(0, 2, self.dealt, DECK{hidden})

        def dealt(self, cards):
            self.hands[len(self.hands)] = cards
            for card in cards:
                self.pile.remove(card)
            if len(self.hands) < 2:
                return Draw(1, 2, lambda cards: self.dealt(cards), DECK, self.pile{hidden})
            return Choice(1, self.actions(), self.chose)

        def chose(self, action):
            return Result([1, 1])

    class Leaky(Pairs):
        id = "leaky"
        {leak}

    @hookimpl
    def register_games(): return [Pairs, Leaky]
"""


@pytest.fixture
def pairs(write):
    def pairs(leak="", hidden=", seen_by=[len(self.hands)]"):
        return Host([write("pairs.py", SOURCE.format(leak=leak, hidden=hidden))])

    return pairs


def test_the_dice_and_the_odds_agree_with_counting():
    draw = Draw(0, 2, print, DECK)
    exact = {(2, 1): 2 / 6, (2, 2): 1 / 6, (4, 1): 1 / 6, (4, 2): 2 / 6}
    assert odds_of(draw) == pytest.approx(exact)
    secret = Secret.new("cards")
    drawn = Counter(DiceStream(secret, deal, 1).outcome(draw) for deal in range(6000))
    assert {faces: count / 6000 for faces, count in drawn.items()} == pytest.approx(exact, abs=0.02)


def test_a_draw_is_made_of_rolls_as_the_manual_says():
    dice, pile = DiceStream(Secret.new("cards"), 7, 1), [1, 2, 2, 4]
    rolled = [pile.pop(dice.roll(0, 1, len(pile))[0] - 1) for _ in range(3)]
    draw = Draw(0, 3, print, DECK, pile=reversed(DECK))
    assert list(DiceStream(Secret.new("cards"), 7, 1).outcome(draw)) == sorted(rolled)[::-1]


@pytest.mark.parametrize(
    ("count", "deck", "pile", "why"),
    [
        (5, DECK, None, "cannot draw 5 of 4 cards"),
        (0, DECK, None, "cannot draw 0 of 4 cards"),
        (1, DECK, ["ace"] * 256, "may hold up to 255"),
        (1, DECK, ["joker"], "'joker' is not in the deck"),
        (1, [1, 2], None, "up to 255 names"),
        (1, map(str, range(256)), None, "up to 255 names"),
    ],
)
def test_an_impossible_draw_says_why(count, deck, pile, why):
    with pytest.raises(GameError, match=why):
        Draw(0, count, print, deck, pile)


def test_a_state_takes_only_cards_that_are_left_and_copies_in_mid_deal(pairs):
    state = State(pairs().ruleset("pairs"))
    state.draw(["king", "ace"])
    for cards in (["king", "king"], ["ace", "jack"], ["jack"], ["joker", "jack"]):
        with pytest.raises(IllegalStepError, match="a draw of 2 cards by seat 1"):
            state.draw(cards)
    for twin in (state.copy(), pickle.loads(pickle.dumps(state))):
        twin.draw(["jack", "king"])
        assert twin.view(1).hand == ["king", "jack"]
        assert [step.faces for step in twin.history(1)] == [None, (5, 2)]
    assert state.game.hands == {0: ("ace", "king")}


def test_a_match_with_draws_is_narrated_by_name_and_verifies(pairs, croupier):
    pairs()
    croupier("play", "pairs", "random", "random", "--seed=1", "--db=a.db", "--plugin=pairs.py")
    [match] = croupier.exported("a.db")
    deck = [*DECK, "jack"]
    hand = " ".join(deck[face - 1] for face in match["steps"][1]["roll"][::-1])
    told = croupier("replay", "show", "a.db", 1, "--seat=1", "--plugin=pairs.py").stdout
    assert f"random#0 drew 2 cards in secret\n    2  random#1 drew {hand} in secret" in told
    assert croupier.json("replay", "verify", "a.db", "--plugin=pairs.py")["dice_checked"] == 1


@pytest.mark.parametrize(
    ("leak", "found"),
    [
        (
            "def view(self, seat): return {'x': self.hands.get(0) if seat == 1 else ()}",
            "`x` in the view",
        ),
        ("def choice_prompt(self, seat): return str(self.hands[0])", "the prompt"),
        ("def action_sentence(self, seat, action): return str(self.hands[0])", "what is said"),
        (
            "def chose(self, _): 'ace' in self.hands[0] and self.spotlight();"
            " return Result([1, 1])",
            "calls `spotlight`",
        ),
        (
            "def chose(self, _): self.hands[1] = self.hands[0]; self.spotlight();"
            " self.hands = {}; return Result([1, 1])",
            "at `spotlight`",
        ),
    ],
)
def test_the_check_finds_a_drawn_card_that_leaks(pairs, leak, found):
    host = pairs(leak)
    check_game("pairs", host=host, matches=20)
    with pytest.raises(AssertionError, match=found):
        check_game("leaky", host=host, matches=20)


def test_search_and_openspiel_draw_without_replacement(pairs):
    host = pairs(hidden="")
    assert not api.play("pairs", ["search", "search"], seed=1, host=host).faults
    game = openspiel_game(host.ruleset("pairs"))
    assert game.get_type().information.name == "PERFECT_INFORMATION"
    state = game.new_initial_state()
    for expected in ([0.2, 0.2, 0.4, 0.2], [0.25, 0.5, 0.25], [2 / 3, 1 / 3], [0.5, 0.5]):
        assert [chance for _, chance in state.chance_outcomes()] == pytest.approx(expected)
        state.apply_action(0)
    assert state.state.game.hands == {0: ("queen", "jack"), 1: ("king", "king")}
