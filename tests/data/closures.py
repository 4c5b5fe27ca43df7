"""A game whose state is hard to copy and to pickle, and house rules that are made at run time."""

from collections import defaultdict
from enum import Enum
from functools import partial
from typing import NamedTuple

from croupier import Action, Choice, Game, HouseRule, Result, Roll, hookimpl, option

TAKE, LEAVE = Action("take"), Action("leave")


class Parity(Enum):
    EVEN, ODD = 0, 1


class Prize(NamedTuple):
    points: int
    parity: Parity


class Closures(Game):
    """Roll in secret, and take or leave what you rolled. An odd roll counts against you."""

    id = "closures"
    rounds = option([1, 2], "What each round's points are multiplied by.")

    def actions(self):
        return [TAKE, LEAVE]

    def start(self):
        self.points = defaultdict(lambda: 0)
        self.total = lambda seat: self.points[seat]
        turns = 0

        def begin():
            seat = turns % 2
            return Roll(seat, 1, lambda faces, game=self: game.ask(seat, *faces, end), 6, [seat])

        def end(seat, prize, action):
            nonlocal turns
            turns += 1
            self.points[seat] += self.worth(prize) * (action == TAKE)
            if seat:
                self.rounds.pop(0)
            return begin() if self.rounds else Result.by_score([self.total(0), self.total(1)])

        return begin()

    def ask(self, seat, face, end):
        return Choice(seat, self.actions(), partial(end, seat, Prize(face, Parity(face % 2))))

    def worth(self, prize):
        return self.rounds[0] * prize.points * (-1 if prize.parity is Parity.ODD else 1)

    def view(self, seat):
        return {"rounds": self.rounds}


def bonus(points):
    class Bonus(HouseRule, Closures):
        name = f"bonus-{points}"

        def worth(self, prize):
            return super().worth(prize) + points

    return Bonus


@hookimpl
def register_games():
    return [Closures]


@hookimpl
def register_house_rules():
    return [bonus(1), bonus(2)]
