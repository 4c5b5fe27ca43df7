"""House rules for Confidence."""

from typing import Any

from croupier import HouseRule, Wait, option
from croupier_dice.confidence.rules import Confidence


class Lives(HouseRule, Confidence):
    """Everyone has three lives, and a lost challenge costs one. You are out when you have none."""

    name = "lives"
    lives = option(3, "The lives that each seat starts with.", minimum=1, maximum=100)

    def start(self) -> Wait:
        self.lives_left = [self.lives] * self.seats
        return super().start()

    def lost(self, loser: int) -> None:
        self.lives_left[loser] -= 1
        self.say(loser, "lost a life, leaving {}", self.lives_left[loser])
        if not self.lives_left[loser]:
            super().lost(loser)

    def extras(self, seat: int | None) -> dict[str, Any]:
        """`lives`: how many lives each seat has left."""
        return super().extras(seat) | {"lives": list(self.lives_left)}
