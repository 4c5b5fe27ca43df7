from croupier import Action, Choice, HouseRule, hookimpl, option
from croupier_dice.pig import Pig


class Hog(HouseRule, Pig):
    """Name how many dice, and throw them once. Any 1 scores nothing."""

    name = "hog"
    conflicts = ("one-die",)
    most_dice = option(10, "The most dice that may be thrown.", minimum=1, maximum=50)

    def actions(self):
        return [Action("throw", n) for n in range(1, self.most_dice + 1)]

    def begin_turn(self, seat):
        self.roller, self.turn_total = seat, 0
        return Choice(seat, self.actions(), self.named)

    def named(self, action):
        from croupier import Roll

        return Roll(self.roller, action.args[0], self.thrown, sides=self.sides)

    def thrown(self, faces):
        from croupier import Result

        if not self.busts(faces):
            self.banks[self.roller] += self.points(faces)
        if self.banks[self.roller] >= self.goal:
            return Result.by_score(self.banks)
        return self.begin_turn(self.left(self.roller))


@hookimpl
def register_house_rules():
    return [Hog]
