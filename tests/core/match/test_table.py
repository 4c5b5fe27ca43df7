from croupier.match.table import one_against, rotate_seats
from croupier.rules.ruleset import RulesetInfo


def test_a_rotation_moves_each_bot_on_and_wraps_round():
    rotations = [rotate_seats((7, 8, 9), places) for places in range(4)]
    assert rotations == [(7, 8, 9), (9, 7, 8), (8, 9, 7), (7, 8, 9)]


def test_one_bot_takes_each_seat_in_turn():
    three, one = (RulesetInfo("any", [], {}, seats, []) for seats in (3, 1))
    assert [one_against(1, 0, three, n) for n in range(3)] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    assert one_against(1, 0, one, 5) == (1,)
