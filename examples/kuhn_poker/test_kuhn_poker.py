from pathlib import Path

from croupier import State
from croupier.testing import check_game, host_for

HOST = host_for(Path(__file__).with_name("kuhn_poker.py"))


def test_it_passes_every_check():
    check_game("kuhn-poker", host=HOST, matches=100)


def test_a_bluff_wins_a_chip_and_shows_no_card():
    state = State(HOST.ruleset("kuhn-poker"))
    state.roll([1])
    state.roll([2])
    state.choose("bet")
    state.choose("fold")
    assert state.waiting.scores == (1, -1)
    assert state.history(1)[0].faces is None
