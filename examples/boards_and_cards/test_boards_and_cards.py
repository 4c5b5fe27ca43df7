from pathlib import Path

from croupier import State
from croupier.testing import check_game, host_for

BOARD = host_for(Path(__file__).with_name("connect_four.py"))
CARDS = host_for(Path(__file__).with_name("hearts.py"))


def test_both_games_pass_every_check():
    check_game("connect-four", host=BOARD, matches=20)
    check_game("hearts", host=CARDS, matches=5)


def test_a_diagonal_wins():
    state = State(BOARD.ruleset("connect-four"))
    for column in (1, 2, 2, 3, 3, 4, 3, 4, 4, 7, 4):
        state.choose(f"drop {column}")
    assert state.waiting.places == (1, 2)
    assert state.view(0).marked == [[2, 3], [3, 2], [4, 1], [5, 0]]


def test_whoever_takes_every_trick_shoots_the_moon():
    state = State(CARDS.ruleset("hearts"))
    # Seat 0 is dealt ten clubs, and gets the other three from seat 3.
    state.draw([rank + "c" for rank in "23456789TJ"] + ["2d", "3d", "4d"])
    state.draw([rank + "d" for rank in "56789TJQKA"] + ["2s", "3s", "4s"])
    state.draw([rank + "s" for rank in "56789TJQKA"] + ["2h", "3h", "4h"])
    state.draw([rank + "h" for rank in "56789TJQKA"] + ["Qc", "Kc", "Ac"])
    for cards in ("2d 3d 4d", "2s 3s 4s", "2h 3h 4h", "Qc Kc Ac"):
        state.choose(f"pass {cards}")
    while any(state.view(None).hand_sizes):
        state.choose(state.waiting.legal[0])
    assert state.waiting.scores == (0, -26, -26, -26)
