"""One honest game, and a house rule for each way in which `check game` must catch it out."""

import itertools
import random
import secrets
from functools import partial
from types import SimpleNamespace

from croupier import Action, Choice, Game, HouseRule, Result, Roll, hookimpl, rank
from croupier_dice.pig import Pig

WAIT, CALL, FOLD = Action("wait"), Action("call"), Action("fold")


class Cups(Game):
    """Each seat rolls a die in secret. Take turns to `wait`, until one will `call` or `fold`."""

    id = "cups"
    seat_counts = range(2, 5)

    def actions(self):
        return [WAIT, CALL, FOLD]

    def start(self):
        self.dice, self.waits = [], 0
        return self.rolled(())

    def rolled(self, faces):
        self.dice += faces
        return self.shake(len(self.dice)) if len(self.dice) < self.seats else self.ask(0)

    def shake(self, seat):
        return Roll(seat, 1, self.rolled, seen_by=[seat], tag=seat)

    def ask(self, seat):
        return Choice(seat, self.legal(seat), partial(self.decided, seat))

    def legal(self, seat):
        return [WAIT, CALL, FOLD]

    def decided(self, seat, action):
        if action == WAIT:
            self.waits += 1
            return self.ask(self.left(seat))
        return self.call() if action == CALL else self.fold(seat)

    def call(self):
        for seat in range(self.seats):
            self.reveal(seat)
        self.say(None, "The dice were {}", self.dice)
        return Result(rank(self.dice))

    def fold(self, seat):
        return Result.by_score([other != seat for other in range(self.seats)])

    def view(self, seat):
        return {"die": [] if seat is None else self.dice[seat : seat + 1], "waits": self.waits}


RULES = []


def rule(name, game=Cups, **members):
    RULES.append(type("Rule", (HouseRule, game), {"name": name, **members}))


def view_with(**fields):
    return lambda game, seat: Cups.view(game, seat) | {k: f(game, seat) for k, f in fields.items()}


def then(deed, method):
    """Do something besides what a method does."""

    def both(game, *arguments):
        deed(game)
        return method(game, *arguments)

    return both


rule("endless", decided=lambda game, seat, _: game.ask(game.left(seat)))
rule("forced-for-ever", fold=lambda game, seat: Choice(seat, [FOLD], game.fold_again))
RULES[-1].fold_again = lambda game, _: game.fold(0)
rule("uncatalogued", legal=lambda game, _: [WAIT, CALL, *[Action("dance")] * (game.waits == 2)])
rule("nothing-legal", legal=lambda game, _: [] if game.waits == 2 else [WAIT, CALL])
rule("legal-twice", legal=lambda *_: [WAIT, CALL, WAIT])
rule("legal-set", legal=lambda *_: {WAIT, CALL})
rule("legal-strings", legal=lambda *_: ["wait", "call"])
rule("no-such-seat", left=lambda _, seat: seat + 1)
rule("no-such-onlooker", shake=lambda game, seat: Roll(seat, 1, game.rolled, seen_by=[seat + 1]))
rule("no-dice", shake=lambda game, seat: Roll(seat, 1 - seat, game.rolled))
rule("bad-places", fold=lambda game, _: Result([1, 3]))
rule("bad-scores", scores=lambda game: game.dice)
rule("no-return", fold=lambda *_: None)
rule("crash", fold=lambda game, seat: Cups.fold(game, seat // (game.waits - 3)))
rule("crash-at-four", fold=lambda game, seat: Cups.fold(game, seat // (game.seats - 4)))
rule("rare-crash", Pig, points=lambda game, faces: sum(faces) // (game.turn_total < 30))

rule("view-of-a-set", view=view_with(seen=lambda game, _: {1} if game.waits else []))
rule("view-of-nan", view=view_with(odds=lambda game, _: float("nan") if game.waits else 0))
rule("view-for-no-spectator", view=view_with(own=lambda game, s: game.waits and game.dice[s]))
rule("view-of-two-types", Pig, view=lambda game, s: {} if game.turn_total else Pig.view(game, s))
rule("bad-extras", extras=lambda game, _: {"game": game})
rule("bad-text", text=lambda game, seat, names: names[game.waits + 1])

rule("own-random", call=then(lambda game: random.shuffle(game.dice), Cups.call))
rule("own-seeded", call=then(lambda _: random.Random(1).random(), Cups.call))
rule("own-secrets", call=then(lambda _: secrets.randbelow(6), Cups.call))

CLOCK = itertools.count()
rule("clock", view=view_with(now=lambda *_: next(CLOCK)))
rule("class-state", calls=[], view=view_with(calls=lambda game, _: len(game.calls)))
RULES[-1].call = then(lambda game: game.calls.append(1), Cups.call)
rule("view-changes-state", view=then(lambda game: game.dice.sort(), lambda game, _: {}))


class Shared(list):
    def __deepcopy__(self, memo):
        return self


def keep_lambda(game):
    game.box = SimpleNamespace(n=lambda: len(game.dice))


class Caller:
    def __init__(self, game, seat):
        self.game, self.seat = game, seat

    def __call__(self, action):
        return self.game.decided(self.seat, action)


rule("callable", ask=lambda game, seat: Choice(seat, [WAIT, CALL], Caller(game, seat)))
rule(
    "kept-lambda",
    start=then(keep_lambda, Cups.start),
    view=lambda game, _: {"n": game.box.n()},
)
rule("shared", shake=then(lambda game: setattr(game, "dice", Shared(game.dice)), Cups.shake))
rule("generator", start=then(lambda game: setattr(game, "g", (n for n in ())), Cups.start))

rule("leak-view", view=view_with(total=lambda game, seat: seat is not None and sum(game.dice)))
rule("leak-late", view=view_with(six=lambda game, _: game.waits > 3 and 6 in game.dice))
rule("leak-spectator", view=view_with(dice=lambda game, seat: game.dice if seat is None else []))
rule("leak-extras", extras=lambda game, _: {"best": max(game.dice, default=0)})
rule("leak-text", text=lambda game, *_: f"Dice: {game.dice}")
rule("leak-said", fold=then(lambda game: game.say(None, "It was {}", game.dice[0]), Cups.fold))
rule("leak-legal", legal=lambda game, seat: [WAIT, CALL, FOLD][: 2 + (game.dice[seat - 1] > 3)])
rule("leak-order", legal=lambda game, s: [WAIT, CALL] if game.dice[s - 1] > 3 else [CALL, WAIT])
rule("leak-forced", legal=lambda game, seat: [CALL, FOLD][: 1 + (game.dice[seat - 1] > 3)])
rule("leak-wrong-reveal", reveal=lambda game, tag: Cups.reveal(game, tag, to=[0]))


class WholePile(HouseRule, Cups):
    """Every card is dealt, so no card can change unless another does too."""

    name = "whole-pile"
    seat_counts = range(3, 4)

    def shake(self, seat):
        pile = [card for card in range(1, self.seats + 1) if card not in self.dice]
        return Roll(seat, 1, self.rolled, sides=pile, seen_by=[seat], tag=seat)


class Hint(HouseRule, Cups):
    """After a `wait`, a forced choice tells everyone whether that seat's die is odd."""

    name = "hint"
    hints = ()

    def actions(self):
        return [*super().actions(), Action("hint", 0), Action("hint", 1)]

    def decided(self, seat, action):
        if action != WAIT:
            return super().decided(seat, action)
        return Choice(seat, [Action("hint", self.dice[seat] % 2)], partial(self.hinted, seat))

    def hinted(self, seat, action):
        self.hints = [*self.hints, action]
        return super().decided(seat, WAIT)

    def extras(self, seat):
        return super().extras(seat) | {"hints": list(self.hints)}


class BestOpens(HouseRule, Cups):
    """The secret dice decide who speaks first, which everyone is bound to learn."""

    name = "best-opens"
    speaker = None

    def ask(self, seat):
        self.speaker = seat if self.waits else self.dice.index(max(self.dice))
        return super().ask(self.speaker)

    def extras(self, seat):
        return super().extras(seat) | {"speaker": self.speaker}


class Unshown(HouseRule, Cups):
    """The dice decide the result, which is in the last view, and are never shown."""

    name = "unshown"
    places = ()

    def call(self):
        self.places = rank(self.dice)
        return Result(self.places)

    def extras(self, seat):
        return super().extras(seat) | {"places": list(self.places)}


@hookimpl
def register_games():
    return [Cups]


@hookimpl
def register_house_rules():
    return [*RULES, WholePile, Hint, BestOpens, Unshown]
