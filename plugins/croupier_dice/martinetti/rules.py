"""The rules of Martinetti."""

from collections.abc import Sequence

from croupier import Action, Faces, Game, Result, Roll, Wait
from croupier_dice.martinetti.v1.view_pb2 import MartinettiView
from croupier_dice.words import by_name


class Martinetti(Game):
    """Race from 1 up to 12 and back, making each number from three dice.

    Your marker moves onto its next number if one die makes it, or the sum of two or of all three.
    Dice are not used up, so it moves on for as long as the same roll makes the next. If you moved,
    you roll again; if not, the dice pass left. The first one home wins.

    Ruling: 12 is made once, and making 1 on the way back finishes, so there are 23 steps. Markers
    always move as far as they can, and never block each other. Your score is the steps you made.
    """

    id = "martinetti"
    title = "Martinetti"
    seat_counts = range(2, 11)
    roll_off = 3
    overridable = ("dice", "track", "makes")
    dice = 3  # How many dice are rolled.
    track: Sequence[int] = (*range(1, 13), *range(11, 0, -1))  # The numbers to make, in order.

    def actions(self) -> Sequence[Action]:
        return ()

    def start(self) -> Wait:
        self.steps = [0] * self.seats
        self.roller = self.last_roller = 0
        self.last_roll: Faces = ()
        return Roll(0, self.dice, self.rolled)

    def rolled(self, faces: Faces) -> Wait:
        self.last_roller, self.last_roll = self.roller, faces
        seat, made = self.roller, self.makes(faces)
        before = self.steps[seat]
        while self.track[self.steps[seat]] in made:
            self.steps[seat] += 1
            if self.steps[seat] == len(self.track):
                self.say(seat, "got home")
                return Result.by_score(self.steps)
        if self.steps[seat] > before:
            self.say(seat, "moved to {}", self.track[self.steps[seat] - 1])
        else:
            self.roller = self.left(seat)
        return Roll(self.roller, self.dice, self.rolled)

    def makes(self, faces: Faces) -> set[int]:
        """Return the numbers that a roll makes: the sums of one or more of its dice."""
        sums: set[int] = set()
        for face in faces:
            sums |= {face, *(face + other for other in sums)}
        return sums

    def scores(self) -> Sequence[int]:
        return self.steps

    def view(self, seat: int | None) -> MartinettiView:
        return MartinettiView(
            track=self.track,
            steps=self.steps,
            roller=self.roller,
            last_roll=self.last_roll,
            last_roller=self.last_roller,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        needs = [*self.track, "none"]
        return (
            f"Steps made, of {len(self.track)}: {by_name(names, self.steps)}."
            f" Next number: {by_name(names, (needs[steps] for steps in self.steps))}."
        )
