"""Games that use the parts of the interface that Pig and Liar's Dice do not."""

from functools import partial

from croupier import Action, Choice, Game, HouseRule, Result, Roll, hookimpl, option
from croupier_dice.pig import Pig

HEADS, TAILS = Action("show", "heads"), Action("show", "tails")


class Pennies(Game):
    """Both show a coin at once. Seat 0 scores if they match, and seat 1 if not."""

    id = "pennies"
    rounds = option(3, "How many rounds.", minimum=1)

    def actions(self):
        return [HEADS, TAILS]

    def start(self):
        self.points = [0, 0]
        return self.ask()

    def ask(self, *shown):
        if len(shown) < 2:
            seat = len(shown)
            return Choice(seat, [HEADS, TAILS], partial(self.ask, *shown), seen_by=[seat], tag=seat)
        self.reveal(0)
        self.reveal(1)
        self.points[shown[0] != shown[1]] += 1
        return Result.by_score(self.points) if sum(self.points) == self.rounds else self.ask()

    def view(self, seat):
        return {"points": self.points, "round": {"number": sum(self.points) + 1}}


class HighCard(Game):
    """Everyone draws from one pile, and the highest card wins. There are no decisions."""

    id = "high-card"
    seat_counts = range(1, 6)

    def actions(self):
        return []

    def start(self):
        self.cards = []
        return self.draw()

    def draw(self, faces=()):
        self.cards += faces
        if (seat := len(self.cards)) == self.seats:
            return Result.by_score(self.cards)
        pile = tuple(card for card in range(1, 8) if card not in self.cards)
        return Roll(seat, 1, self.draw, sides=pile, seen_by=[seat])

    def view(self, seat):
        return {"card": [card for owner, card in enumerate(self.cards) if owner == seat]}


class Lead(HouseRule, Pig):
    """The view says how far ahead you are."""

    name = "lead"

    def extras(self, seat):
        return super().extras(seat) | {"lead": self.banks[seat or 0] - min(self.banks)}


@hookimpl
def register_games():
    return [Pennies, HighCard]


@hookimpl
def register_house_rules():
    return [Lead]
