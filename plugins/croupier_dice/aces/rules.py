"""The rules of Aces."""

from collections.abc import Sequence

from croupier import Action, Faces, Game, Result, Roll, Wait
from croupier_dice.aces.v1.view_pb2 import AcesView
from croupier_dice.words import by_name


class Aces(Game):
    """Put the last die in the middle.

    Seat 0 starts with all ten dice. With the cup, you roll all that you hold: ones go to the middle
    for good, twos to your right and threes to your left. You roll the rest again until you have
    none, and then the cup moves left. Whoever puts the tenth die in the middle wins.

    Ruling: a player with no dice is skipped, but stays in. The last dice may go in together.
    Everyone but the winner shares second place.
    """

    id = "aces"
    title = "Aces"
    seat_counts = range(3, 11)
    overridable = ("dice", "goes_to")
    dice = 10  # How many dice are in the game.

    def actions(self) -> Sequence[Action]:
        return ()

    def start(self) -> Wait:
        self.dice_counts = [self.dice] + [0] * (self.seats - 1)
        self.middle = self.roller = self.last_roller = 0
        self.last_roll: Faces = ()
        return Roll(0, self.dice, self.rolled)

    def rolled(self, faces: Faces) -> Wait:
        self.last_roller, self.last_roll = self.roller, faces
        before, held = self.middle, self.dice_counts.copy()
        for face in faces:
            self.dice_counts[self.roller] -= 1
            if (seat := self.goes_to(face)) is None:
                self.middle += 1
            else:
                self.dice_counts[seat] += 1
        for seat, count in enumerate(self.dice_counts):
            if (passed := count - held[seat]) > 0:
                dice = "die" if passed == 1 else "dice"
                self.say(self.roller, "passed {} {} to <seat {}>", passed, dice, seat)
        if self.middle > before:
            self.say(self.roller, "brought the middle to {}", self.middle)
        if self.middle == self.dice:
            return Result([1 if seat == self.roller else 2 for seat in range(self.seats)])
        while not self.dice_counts[self.roller]:
            self.roller = self.left(self.roller)
        return Roll(self.roller, self.dice_counts[self.roller], self.rolled)

    def goes_to(self, face: int) -> int | None:
        """Return the seat that receives a die showing `face`, or None for the middle."""
        match face:
            case 1:
                return None
            case 2:
                return (self.roller - 1) % self.seats
            case 3:
                return self.left(self.roller)
            case _:
                return self.roller

    def view(self, seat: int | None) -> AcesView:
        return AcesView(
            dice_counts=self.dice_counts,
            middle=self.middle,
            roller=self.roller,
            last_roll=self.last_roll,
            last_roller=self.last_roller,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        held = by_name(names, self.dice_counts)
        return f"In the middle: {self.middle} of {self.dice}. Dice held: {held}."
