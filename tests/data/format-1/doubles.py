from croupier import HouseRule, hookimpl
from croupier_dice.pig import Pig


class Doubles(HouseRule, Pig):
    """A double counts twice."""

    name = "doubles"

    def points(self, faces):
        return super().points(faces) * (2 if faces[0] == faces[1] else 1)


@hookimpl
def register_house_rules():
    return [Doubles]
