"""House rules for Horses."""

from croupier import Faces, HouseRule
from croupier_dice.horses.rules import Horses


def with_aces_wild(dice: Faces) -> Faces:
    """Turn the ones into the most common other face, taking the highest face in a tie.

    That is always their best use, because straights do not count in Horses.
    """
    best = max(range(2, 7), key=lambda face: (dice.count(face), face))
    return tuple(best if face == 1 else face for face in dice)


class AcesWild(HouseRule, Horses):
    """Ones count as whichever faces make the best hand. Five ones equal five sixes."""

    name = "aces-wild"

    def counts_as(self, dice: Faces) -> Faces:
        return with_aces_wild(super().counts_as(dice))
