"""House rules for Horses."""

from croupier import Faces, HouseRule
from croupier_dice.horses.rules import Horses


def with_aces_wild(dice: Faces) -> Faces:
    """Add the ones to the best group, which is their best use when straights do not count."""
    best = max(range(2, 7), key=lambda face: (dice.count(face), face))
    return tuple(best if face == 1 else face for face in dice)


class AcesWild(HouseRule, Horses):
    """Ones count as whichever faces make the best hand. Five ones equal five sixes."""

    name = "aces-wild"

    def counts_as(self, dice: Faces) -> Faces:
        return with_aces_wild(super().counts_as(dice))
