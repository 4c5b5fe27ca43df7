"""The rules of Pig."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, option
from croupier_dice.pig.v1.view_pb2 import PigView
from croupier_dice.words import by_name

ROLL, HOLD = Action("roll"), Action("hold")


class Pig(Game):
    """Roll two dice for as long as you dare.

    Your turn begins with a roll. If neither die shows a one, their sum is added to the turn's
    total, and you may `roll` again or `hold`, which banks the total. A single one loses the turn's
    total, and double ones lose your bank as well. Either ends your turn.

    Ruling: you win as soon as your bank and the turn's total reach the goal, and that sum is your
    score. The others are placed by their banks.
    """

    id = "pig"
    title = "Pig"
    seat_counts = range(2, 11)
    roll_off = 2
    overridable = ("dice", "sides", "begin_turn", "rolled", "busts", "loses_bank", "points",
                   "legal", "decided", "bank")  # fmt: skip
    goal = option(100, "The points needed to win.", minimum=1, maximum=1_000_000)
    dice = 2  # How many dice are rolled.
    sides = 6  # How many sides each die has.

    def actions(self) -> Sequence[Action]:
        return (ROLL, HOLD)

    def start(self) -> Wait:
        self.banks = [0] * self.seats
        self.last_roll: Faces = ()
        return self.begin_turn(0)

    def begin_turn(self, seat: int) -> Wait:
        """Start the turn of `seat`, and return its first roll."""
        self.roller, self.turn_total = seat, 0
        return Roll(seat, self.dice, self.rolled, self.sides)

    def rolled(self, faces: Faces) -> Wait:
        """Score a roll. Then end the turn or the match, or ask the roller what to do."""
        seat, self.last_roll = self.roller, faces
        if self.busts(faces):
            self.say(seat, "went bust, losing {}", self.turn_total)
            if self.loses_bank(faces):
                self.say(seat, "lost a bank of {} too", self.banks[seat])
                self.banks[seat] = 0
            return self.begin_turn(self.left(seat))
        self.turn_total += self.points(faces)
        if self.banks[seat] + self.turn_total >= self.goal:
            self.bank()
            return Result.by_score(self.banks)
        return Choice(seat, self.legal(), self.decided)

    def decided(self, action: Action) -> Wait:
        """Carry out the roller's choice."""
        if action == ROLL:
            return Roll(self.roller, self.dice, self.rolled, self.sides)
        self.bank()
        return self.begin_turn(self.left(self.roller))

    def bank(self) -> None:
        """Move the turn's total to the roller's bank."""
        self.banks[self.roller] += self.turn_total
        self.say(self.roller, "banked {}, making {}", self.turn_total, self.banks[self.roller])
        self.turn_total = 0

    def busts(self, faces: Faces) -> bool:
        """Return whether a roll ends the turn and loses its total."""
        return 1 in faces

    def loses_bank(self, faces: Faces) -> bool:
        """Return whether a roll that busts loses the bank as well."""
        return faces == (1, 1)

    def points(self, faces: Faces) -> int:
        """Return what a roll that does not bust adds to the turn's total."""
        return sum(faces)

    def legal(self) -> Sequence[Action]:
        """List what the roller may do after a roll that scores."""
        return (ROLL, HOLD)

    def scores(self) -> Sequence[int]:
        return self.banks

    def view(self, seat: int | None) -> PigView:
        return PigView(
            banks=self.banks,
            roller=self.roller,
            turn_total=self.turn_total,
            last_roll=self.last_roll,
            goal=self.goal,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        banks = by_name(names, self.banks)
        return f"Banks: {banks}. This turn: {self.turn_total}. Goal: {self.goal}."

    def choice_prompt(self, seat: int) -> str | None:
        if self.turn_total and {ROLL, HOLD} <= set(self.legal()):
            return f"Hold to bank {self.turn_total}, or risk it on another roll"
        return None

    def action_sentence(self, seat: int, action: Action) -> str | None:
        return {ROLL: "chose to roll again", HOLD: "held"}.get(action)
