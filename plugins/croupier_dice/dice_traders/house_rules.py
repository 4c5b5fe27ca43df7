"""House rules for Dice Traders."""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from croupier import Action, Choice, Faces, HouseRule, Roll, Wait, option
from croupier_dice.dice_traders.rules import DiceTraders

EIGHT = 8
GOODS = (*DiceTraders.goods, "fish")
SHEETS = [[*GOODS[first:], *GOODS[:first]] for first in range(len(GOODS))]
DOUBLE, SAVE, JOIN, DECLINE = map(Action, ("double", "save", "join", "decline"))
ABILITIES = {
    "raider": "on taking an 8, you raid a good; every other holder discards one and scores 1",
    "broker": "you convert wild marks one for one, and each 8 scores 1 at the end",
    "artisan": "on taking an 8, you swap one good for two of another",
    "patron": "each 8 scores a point for each player at the end",
    "speculator": "you may spend an 8 to trade at a multiplier of 2 in place of 0 or 1",
    "hoarder": "you may decline another merchant's call, and you roll each 8 again",
}
SENTENCES = {
    "raid": "raided {0}",
    "swap": "swapped one {0} for two {1}",
    "double": "spent an 8 to sell at 2",
    "save": "saved the 8",
    "join": "joined the trade",
    "decline": "declined the trade",
}


class SpiceOfLife(HouseRule, DiceTraders):
    """Three to six play with eight-sided dice, a sixth good, and an ability on each sheet.

    Faces 1 to 6 are goods, 7 is the wild mark, and 8 powers your ability. Three players draft twice
    as often. At the end, every good that you still hold scores 1.

    The raider, on taking an 8, names a good to `raid`. Each other holder loses one and scores 1.

    The broker converts wild marks one for one, and scores 1 for each 8 at the end.

    The artisan, on taking an 8, must `swap` one good for two of another, if that is possible.

    The patron scores a point for each player, for each 8, at the end.

    The speculator, in a trade at a multiplier of 0 or 1, may spend an 8 to `double`, which sells at
    2, or may `save` it.

    The hoarder rolls each 8 again, and may `join` or `decline` another merchant's trade. After
    declining, the hoarder may not call that good in the same round.

    Ruling: sheets 0 to 5 are the raider, broker, artisan, patron, speculator and hoarder. Each 8
    that you take marks one of four boxes, and with no box left an 8 does nothing. In a trade,
    holders with a choice make it in turn from the caller.
    """

    name = "spice-of-life"
    seat_counts = range(3, 7)
    goods = GOODS
    sheets = SHEETS
    sides = 8
    eights = option(4, "The boxes that each merchant has for eights.", minimum=1, formerly=math.inf)
    is_using_eight = False  # Whether the player is choosing a raid or a swap.

    def objection(self) -> str | None:
        if len(self.sheets) != len(ABILITIES):
            return f"option `sheets` must list six sheets, in this order: {', '.join(ABILITIES)}"
        return super().objection()

    def actions(self) -> Sequence[Action]:
        raids = [Action("raid", good) for good in self.goods]
        swaps = [Action("swap", give, get) for give, get in permutations(self.goods, 2)]
        return (*super().actions(), *raids, *swaps, DOUBLE, SAVE, JOIN, DECLINE)

    def start(self) -> Wait:
        self.marked = [0] * self.seats  # How many boxes for eights each seat has used.
        self.kept = [0] * self.seats  # The eights that it has yet to spend or score.
        self.declined_in: dict[str, int] = {}  # By good, the last round that the hoarder declined.
        return super().start()

    def ability(self, seat: int) -> str:
        """Return the name of a seat's ability, or "" before its sheet is dealt."""
        sheet = self.merchants[seat].sheet
        return "" if sheet is None else list(ABILITIES)[sheet]

    def role_name(self, seat: int) -> str | None:
        return self.ability(seat) or None

    def drafts(self) -> int:
        return super().drafts() * (2 if self.seats == 3 else 1)

    def acquire(self, face: int) -> Wait:
        seat = self.player
        if face != EIGHT:
            return super().acquire(face)
        if self.ability(seat) == "hoarder":
            return Roll(seat, 1, self.rolled_again, sides=self.sides)
        if self.marked[seat] >= self.eights:
            self.say(seat, "had no box left for an 8")
            return super().acquire(face)
        self.marked[seat] += 1
        match self.ability(seat):
            case "raider":
                self.is_using_eight = True
                return Choice(seat, [Action("raid", good) for good in self.goods], self.raided)
            case "artisan" if swaps := self.swaps():
                self.is_using_eight = True
                return Choice(seat, swaps, self.swapped)
            case "broker" | "patron" | "speculator":
                self.kept[seat] += 1
        return super().acquire(face)

    def raided(self, action: Action) -> Wait:
        [good] = action.args
        for seat, merchant in enumerate(self.merchants):
            if seat != self.player and merchant.stock[good]:
                merchant.stock[good] -= 1
                merchant.score += 1
                self.say(seat, "lost 1 {}, and scored 1", good)
        return self.used_eight()

    def swaps(self) -> list[Action]:
        merchant = self.merchants[self.player]
        return [
            Action("swap", give, get)
            for give, get in permutations(self.goods, 2)
            if merchant.stock[give] and merchant.free_boxes[get]
        ]

    def swapped(self, action: Action) -> Wait:
        merchant, (give, get) = self.merchants[self.player], action.args
        merchant.stock[give] -= 1
        merchant.gain(get)
        merchant.gain(get)
        return self.used_eight()

    def used_eight(self) -> Wait:
        self.is_using_eight = False
        return super().acquire(EIGHT)

    def rolled_again(self, faces: Faces) -> Wait:
        return self.acquire(faces[0])

    def marks_per_good(self, seat: int) -> int:
        return 1 if self.ability(seat) == "broker" else super().marks_per_good(seat)

    def declined(self) -> list[str]:
        """List the goods that the hoarder has declined to trade in this round."""
        return [good for good in self.goods if self.declined_in.get(good) == self.round]

    def calls(self, seat: int) -> Sequence[str]:
        barred = self.declined() if self.ability(seat) == "hoarder" else ()
        return [good for good in super().calls(seat) if good not in barred]

    def trade(self, held: int) -> Wait:
        seat = self.player
        if self.ability(seat) == "speculator" and self.kept[seat] and self.multiplier < 2:
            return Choice(seat, (DOUBLE, SAVE), self.weighed)
        if self.ability(seat) == "hoarder" and seat != self.caller:
            return Choice(seat, (JOIN, DECLINE), self.weighed)
        return super().trade(held)

    def weighed(self, action: Action) -> Wait:
        """Carry out the speculator's or the hoarder's choice in a trade."""
        held = self.merchants[self.player].stock[self.called]
        if action == DOUBLE:
            self.kept[self.player] -= 1
            return self.sell(held, 2)
        if action == DECLINE:
            self.declined_in[self.called] = self.round
            return self.sell(0, 0)
        return super().trade(held)

    def bonus(self, seat: int) -> int:
        goods = sum(self.merchants[seat].stock.values())
        per_eight = {"broker": 1, "patron": self.seats}.get(self.ability(seat), 0)
        return super().bonus(seat) + goods + per_eight * self.kept[seat]

    def extras(self, seat: int | None) -> dict[str, Any]:
        """`abilities`: each seat's ability, or "" before it has a sheet. `eights`: how many eights
        each seat has kept. `marked`: how many of its boxes for eights each seat has used.
        `declined`: the goods that the hoarder may not call in this round.
        """
        return super().extras(seat) | {
            "abilities": [self.ability(each) for each in range(self.seats)],
            "eights": list(self.kept),
            "marked": list(self.marked),
            "declined": self.declined(),
        }

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        text = super().text(seat, names)
        if seat is not None and (ability := self.ability(seat)):
            text += f"\nAs the {ability}, {ABILITIES[ability]}."
        return text

    def choice_prompt(self, seat: int) -> str | None:
        match self.ability(seat):
            case "raider" if self.is_using_eight:
                return "Name a good to raid. Each other holder loses one, and scores 1"
            case "artisan" if self.is_using_eight:
                return "Swap one good for two of another"
            case "speculator" if self.called:
                return f"Double, to sell {self.called} at 2 for an 8, or save the 8"
            case "hoarder" if self.called:
                return f"Join the trade in {self.called} at {self.multiplier} each, or decline it"
        return super().choice_prompt(seat)

    def action_sentence(self, seat: int, action: Action) -> str | None:
        if action.kind in SENTENCES:
            return SENTENCES[action.kind].format(*action.args)
        return super().action_sentence(seat, action)
