"""The rules of Drop Dead."""

from collections.abc import Sequence

from croupier import Action, Faces, Game, Result, Roll, Wait, option
from croupier_dice.drop_dead.v1.view_pb2 import DropDeadView
from croupier_dice.words import by_name


class DropDead(Game):
    """Roll until twos and fives have taken all your dice.

    Your turn starts with five dice. A roll with no two and no five scores its pips. Any other roll
    scores nothing, and its twos and fives are set aside. You roll until no dice are left. Everyone
    has one turn a round, and the highest total wins.
    """

    id = "drop-dead"
    title = "Drop Dead"
    seat_counts = range(1, 11)
    overridable = ("dice", "dead_faces", "points")
    rounds = option(1, "How many turns each seat has.", minimum=1, maximum=1000)
    dice = 5  # How many dice a turn starts with.

    def actions(self) -> Sequence[Action]:
        return ()

    def start(self) -> Wait:
        self.totals = [0] * self.seats
        self.round, self.last_roller = 1, 0
        self.last_roll: Faces = ()
        return self.begin_turn(0)

    def begin_turn(self, seat: int) -> Wait:
        self.roller, self.dice_left = seat, self.dice
        return Roll(seat, self.dice_left, self.rolled)

    def rolled(self, faces: Faces) -> Wait:
        self.last_roller, self.last_roll = self.roller, faces
        if dead := sum(map(faces.count, self.dead_faces())):
            self.dice_left -= dead
        else:
            points = self.points(faces)
            self.totals[self.roller] += points
            self.say(self.roller, "scored {}", points)
        return Roll(self.roller, self.dice_left, self.rolled) if self.dice_left else self.end_turn()

    def end_turn(self) -> Wait:
        self.say(self.roller, "dropped dead with a total of {}", self.totals[self.roller])
        if self.roller == self.seats - 1:
            if self.round == self.rounds:
                return Result.by_score(self.totals)
            self.round += 1
        return self.begin_turn(self.left(self.roller))

    def dead_faces(self) -> Faces:
        """List the faces that make a roll score nothing. Dice that show them are set aside."""
        return (2, 5)

    def points(self, faces: Faces) -> int:
        """Return what a roll with no dead face scores."""
        return sum(faces)

    def scores(self) -> Sequence[int]:
        return self.totals

    def view(self, seat: int | None) -> DropDeadView:
        return DropDeadView(
            totals=self.totals,
            round=self.round,
            rounds=self.rounds,
            roller=self.roller,
            dice_left=self.dice_left,
            last_roll=self.last_roll,
            last_roller=self.last_roller,
            dead_faces=self.dead_faces(),
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        return (
            f"Round {self.round} of {self.rounds}. Totals: {by_name(names, self.totals)}."
            f" Dice left: {self.dice_left}."
        )
