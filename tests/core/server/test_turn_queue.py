from types import SimpleNamespace

from croupier.server.turn_queue import TurnQueue


def match(number):
    return SimpleNamespace(number=number, void="")


def test_the_earliest_match_goes_first_and_one_called_off_never_does():
    waiting, late, called_off, early = TurnQueue(lambda: None), match(9), match(5), match(2)
    for each in (late, called_off, early):
        waiting.add(each, "turn")
    called_off.void = "called off"
    assert [*iter(waiting.take, None)] == [(early, "turn"), (late, "turn")]


def test_a_match_that_is_dealt_afresh_is_asked_once():
    waiting, old, new = TurnQueue(lambda: None), match(5), match(5)
    waiting.add(old, "old turn")
    old.void = "called off"
    waiting.add(new, "new turn")
    waiting.add(old, "old turn")  # As when the bot is lost with that turn outstanding.
    assert len(waiting) == 1
    assert [*iter(waiting.take, None)] == [(new, "new turn")]


def test_only_a_turn_that_ends_an_empty_spell_wakes_the_player():
    sizes = []
    waiting = TurnQueue(lambda: sizes.append(len(waiting)))
    for _ in range(2):
        waiting.add(match(1), "turn")
        waiting.add(match(2), "turn")
        assert len([*iter(waiting.take, None)]) == 2
    assert sizes == [0, 0]
