"""House rules for Liar's Dice."""

from croupier import Faces, HouseRule
from croupier_dice.liars_dice.rules import LiarsDice


class WildOnes(HouseRule, LiarsDice):
    """Ones count toward every bid."""

    name = "wild-ones"

    def wild_faces(self) -> Faces:
        return (*super().wild_faces(), 1)
