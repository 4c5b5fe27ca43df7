"""A game in which a bot can provoke another to fault, whatever the dice."""

from croupier import Action, Choice, Game, Result, Roll, hookimpl

NUMBERS = [Action("say", number) for number in range(60)]
# A stand-in chooses at random, so it all but never says this.
PROVOCATION = [NUMBERS[-1]] * 4


class Handshake(Game):
    """Each seat says five numbers, in turn. After that, the highest roll wins."""

    id = "handshake"
    seat_counts = range(2, 5)

    def actions(self):
        return NUMBERS

    def start(self):
        self.said, self.rolls = [], []
        return self.next()

    def next(self):
        if len(self.said) < 5 * self.seats:
            return Choice(len(self.said) % self.seats, NUMBERS, self.say)
        if len(self.rolls) < self.seats:
            return Roll(len(self.rolls), 1, self.roll, sides=100)
        return Result.by_score(self.rolls)

    def say(self, action):
        self.said.append(action)
        return self.next()

    def roll(self, faces):
        self.rolls += faces
        return self.next()

    def view(self, seat):
        by_seat = [self.said[at :: self.seats][:4] for at in range(self.seats)]
        return {"provoked": PROVOCATION in by_seat, "late": len(self.said) >= 4 * self.seats}


@hookimpl
def register_games():
    return [Handshake]
