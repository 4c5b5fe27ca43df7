"""House rules for Pig."""

from croupier import HouseRule
from croupier_dice.pig.rules import Pig


class OneDie(HouseRule, Pig):
    """Roll one die. A one loses only the turn's total."""

    name = "one-die"
    conflicts = ("big-pig",)
    dice = 1
