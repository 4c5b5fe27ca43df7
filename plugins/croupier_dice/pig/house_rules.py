"""House rules for Pig."""

from croupier import Faces, HouseRule
from croupier_dice.pig.rules import Pig


class OneDie(HouseRule, Pig):
    """Roll one die. A one loses only the turn's total."""

    name = "one-die"
    conflicts = ("big-pig",)
    dice = 1


class BigPig(HouseRule, Pig):
    """Double ones add 25, and other doubles count twice. Only a single one ends the turn, and the
    bank is never lost.
    """

    name = "big-pig"
    conflicts = ("one-die",)

    def busts(self, faces: Faces) -> bool:
        return faces != (1, 1) and super().busts(faces)

    def loses_bank(self, faces: Faces) -> bool:
        return False

    def points(self, faces: Faces) -> int:
        if faces == (1, 1):
            return 25
        return super().points(faces) * (2 if faces[0] == faces[-1] else 1)
