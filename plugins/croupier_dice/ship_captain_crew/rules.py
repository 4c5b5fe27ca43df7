"""The rules of Ship, Captain, Mate and Crew."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, option
from croupier_dice.ship_captain_crew.v1.view_pb2 import ShipCaptainCrewView
from croupier_dice.words import by_name, spaced

STAND, SHAKE = Action("stand"), Action("shake")
NEEDED = (6, 5, 4)


class ShipCaptainCrew(Game):
    """Roll a ship, a captain and a mate, and score what is left.

    You have five dice and up to three rolls. Set aside a 6, then a 5, then a 4, each as soon as it
    shows and you have the one before. With all three, the other two dice are your crew and your
    score. Without them you score 0. The highest total after all the rounds wins.

    Ruling: with all three and rolls left, you `stand`, or `shake` both crew dice. The last roll
    counts, even if it is lower. Seat 0 starts every round.
    """

    id = "ship-captain-crew"
    title = "Ship, Captain, Mate and Crew"
    seat_counts = range(2, 11)
    overridable = ("most_rolls", "roll", "legal", "decided", "points")
    rounds = option(10, "How many turns each seat has.", minimum=1, maximum=1000)
    most_rolls = 3  # The most rolls in a turn.

    def actions(self) -> Sequence[Action]:
        return (STAND, SHAKE)

    def start(self) -> Wait:
        self.totals = [0] * self.seats
        self.round, self.last_roller = 1, 0
        self.last_roll: Faces = ()
        return self.begin_turn(0)

    def begin_turn(self, seat: int) -> Wait:
        self.roller, self.rolls_left = seat, self.most_rolls
        self.aside: Faces = ()
        return self.roll(())

    def roll(self, crew: Faces) -> Wait:
        """Keep the dice in `crew`, and roll all the others that are not set aside."""
        self.crew = crew
        return Roll(self.roller, 5 - len(self.aside) - len(crew), self.rolled)

    def rolled(self, faces: Faces) -> Wait:
        self.last_roller, self.last_roll = self.roller, faces
        self.rolls_left -= 1
        dice = list(faces)
        for face in NEEDED[len(self.aside) :]:
            if face not in dice:
                return self.roll(()) if self.rolls_left else self.end_turn()
            dice.remove(face)
            self.aside += (face,)
        self.crew = tuple(sorted([*self.crew, *dice], reverse=True))
        if self.rolls_left:
            return Choice(self.roller, self.legal(), self.decided)
        return self.end_turn()

    def legal(self) -> Sequence[Action]:
        """List the roller's legal actions when it has a crew and rolls left."""
        return (STAND, SHAKE)

    def decided(self, action: Action) -> Wait:
        """Carry out the roller's choice."""
        return self.roll(()) if action == SHAKE else self.end_turn()

    def points(self, crew: Faces) -> int:
        """Return what a turn scores. `crew` is empty without a ship, a captain and a mate."""
        return sum(crew)

    def end_turn(self) -> Wait:
        seat, points = self.roller, self.points(self.crew)
        self.totals[seat] += points
        self.say(seat, "scored {}, making {}", points, self.totals[seat])
        self.spotlight()
        if seat == self.seats - 1:
            if self.round == self.rounds:
                return Result.by_score(self.totals)
            self.round += 1
        return self.begin_turn(self.left(seat))

    def scores(self) -> Sequence[int]:
        return self.totals

    def view(self, seat: int | None) -> ShipCaptainCrewView:
        return ShipCaptainCrewView(
            totals=self.totals,
            round=self.round,
            rounds=self.rounds,
            roller=self.roller,
            rolls_left=self.rolls_left,
            aside=self.aside,
            crew=self.crew,
            last_roll=self.last_roll,
            last_roller=self.last_roller,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        return (
            f"Round {self.round} of {self.rounds}. Totals: {by_name(names, self.totals)}.\n"
            f"Aside: {spaced(self.aside) or 'nothing'}. Crew: {spaced(self.crew) or 'none'}."
            f" Rolls left: {self.rolls_left}."
        )

    def choice_prompt(self, seat: int) -> str:
        return f"Stand on your crew for {self.points(self.crew)}, or shake it for a new one"

    def action_sentence(self, seat: int, action: Action) -> str | None:
        if action.kind == "keep":
            return f"kept {spaced(action.args)}, and shook the other die"
        return {STAND: "stood", SHAKE: "shook the crew"}.get(action)
