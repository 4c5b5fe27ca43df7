import copy
from functools import partial
from random import Random

import pytest

from croupier import Game, Host, Result, Roll, State
from croupier.engine.position import random_step
from croupier.rules.compose import compose


class Tangle(Game):
    """Holds its data in every awkward way."""

    __slots__ = ("slotted",)
    id = "tangle"

    def actions(self):
        return []

    def start(self):
        self.pile = [1, 2, 3]
        self.slotted = [self.pile]
        self.nested = {"pair": ([], self.pile), "seen": set(), "me": self, (1, 2): self.drawn}
        self.ring = []
        self.ring.append(self.ring)
        return Roll(0, 1, partial(self.drawn, self.pile, also=self.nested), sides=self.pile)

    def drawn(self, pile, faces, also):
        pile.remove(*faces)
        also["seen"].update(faces)
        return Result([1, 2])

    def view(self, seat):
        return {}


def test_a_copy_shares_nothing_and_keeps_what_was_shared_within():
    state = State(compose(Tangle, [], {}, 2))
    twin = state.copy()
    game = twin.game
    assert twin.waiting.sides is game.pile is game.slotted[0] is game.nested["pair"][1]
    assert game.nested["me"] is game.nested[1, 2].__self__ is game
    assert game.ring[0] is game.ring is not state.game.ring
    twin.roll([2])
    assert (game.pile, game.nested["seen"]) == ([1, 3], {2})
    assert (state.game.pile, state.game.nested["seen"]) == ([1, 2, 3], set())


@pytest.mark.parametrize("game", Host().names("game"))
def test_copying_at_every_step_changes_no_match(host, play, game):
    ruleset, rng = host.ruleset(game), Random(0)
    [replay] = play(ruleset, ["random"] * ruleset.seats)
    state = State(ruleset)
    for step in replay.steps:
        state.position.copy().after(random_step(state.waiting, rng))
        state = state.copy()
        state.apply(step)
    assert state.waiting == Result(replay.places, replay.scores)


class SelfCopying(Tangle):
    def __deepcopy__(self, memo):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), pile=self.pile.copy(), nested={"seen": set()}, is_copy=True)
        return twin


@pytest.mark.parametrize("copier", [State.copy, copy.deepcopy])
def test_a_games_own_deepcopy_is_used(copier):
    state = State(compose(SelfCopying, [], {}, 2))
    twin = copier(state)
    assert twin.game.is_copy
    assert twin.game.ring is state.game.ring
    twin.roll([2])
    twin.game.say(None, "Only the copy hears this.")
    state.position.copy().game.say(None, "Nobody hears this.")
    assert (twin.game.pile, len(twin.events)) == ([1, 3], 2)
    assert (state.game.pile, state.events) == ([1, 2, 3], [])
