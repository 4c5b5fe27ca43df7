"""The roll-off: rolling dice to decide the seat order before a match starts."""

from collections.abc import Iterator
from typing import NamedTuple

from croupier.engine.dice import DiceStream, Secret
from croupier.engine.steps import Rolled
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Faces

_DEAL = 0
"""Matches' deals are numbered from 1, so the roll-off shares its dice with no match."""


class RollOff(NamedTuple):
    """Who sits where, and the rolls that decided it."""

    order: list[int]
    """For each seat, the index of its player among those who rolled."""
    heats: list[list[Rolled]]
    """The first rolls, and then those of each tie. A roll's `seat` is its player's final seat."""


def roll_off(ruleset: Ruleset, secret: Secret) -> RollOff:
    """Seat the players from the highest roll down. Those who tie roll again among themselves."""
    dice, count = DiceStream(secret, _DEAL, ruleset.seats), ruleset.new_game.roll_off
    heats: list[dict[int, Faces]] = []

    def ranked(players: list[int]) -> Iterator[int]:
        if len(players) == 1 or not count:
            yield from players
            return
        heats.append(heat := {player: dice.roll(player, count, 6) for player in players})
        for total in sorted(set(map(sum, heat.values())), reverse=True):
            yield from ranked([player for player in players if sum(heat[player]) == total])

    order = list(ranked(list(range(ruleset.seats))))
    return RollOff(order, [[Rolled(order.index(p), heat[p]) for p in heat] for heat in heats])
