"""Games in which a seat's secret decides whether its choice is forced."""

from croupier import Action, Bot, Choice, Game, HouseRule, Result, Roll, hookimpl

STAY, GO = Action("stay"), Action("go")
GUESSES = [Action("guess", 1), Action("guess", 2)]


class Tell(Game):
    """Seat 1 rolls in secret. With a 1 it must `stay`, and with a 2 it may `go`. Seat 0 guesses."""

    id = "tell"
    roll_off = 0
    choice_seen_by = None

    def actions(self):
        return [STAY, GO, *GUESSES]

    def start(self):
        self.die, self.move = None, None
        return Roll(1, 1, self.rolled, sides=2, seen_by=[1], tag="die")

    def rolled(self, faces):
        [self.die] = faces
        return Choice(1, self.moves(), self.moved, seen_by=self.choice_seen_by)

    def moves(self):
        return [STAY, GO][: self.die]

    def moved(self, action):
        self.move = action
        return Choice(0, GUESSES, self.guessed)

    def guessed(self, action):
        return Result([1, 1])

    def view(self, seat):
        return {"die": self.die if seat == 1 else None, "has_moved": bool(self.move)}


class Quiet(HouseRule, Tell):
    """Seat 1's choice is secret too."""

    name = "quiet"
    choice_seen_by = (1,)


class Blab(HouseRule, Tell):
    """The die is said aloud."""

    name = "blab"

    def rolled(self, faces):
        self.say(1, "holds {}", faces[0])
        return super().rolled(faces)


class LateBlab(HouseRule, Tell):
    """The die is said aloud after the choice."""

    name = "late-blab"

    def moved(self, action):
        self.say(1, "held {}", self.die)
        return super().moved(action)


class Glimpse(HouseRule, Tell):
    """The die is in every view until the choice is made."""

    name = "glimpse"

    def extras(self, seat):
        return {"glimpse": None if self.move else self.die}


class Stuck(HouseRule, Tell):
    """Seat 1 must always `stay`."""

    name = "stuck"

    def moves(self):
        return [STAY]


class Owned(HouseRule, Tell):
    """Seat 1 must play the action that gives its die away."""

    name = "owned"

    def moves(self):
        return [STAY if self.die == 1 else GO]


class Shown(HouseRule, Tell):
    """The die is revealed before the choice."""

    name = "shown"

    def rolled(self, faces):
        self.reveal("die")
        return super().rolled(faces)


@hookimpl
def register_games():
    return [Tell]


@hookimpl
def register_house_rules():
    return [Quiet, Blab, LateBlab, Glimpse, Stuck, Owned, Shown]


@hookimpl
def register_bots():
    return [Bot("stayer", lambda turn: STAY, Tell.id)]
