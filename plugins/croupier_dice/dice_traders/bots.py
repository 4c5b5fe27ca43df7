"""Bots for Dice Traders."""

import math

from croupier import Action, Bot, Turn
from croupier_dice.dice_traders.house_rules import EIGHT, SpiceOfLife
from croupier_dice.dice_traders.rules import DiceTraders


def baseline(turn: Turn) -> str:
    """Gathers goods that its rivals lack, and calls the trade that gains the most over them."""
    return max(turn.legal, key=_Heuristic(turn).value)


BASELINE = Bot(
    "baseline",
    baseline,
    DiceTraders.id,
    version=lambda ruleset: 2 if SpiceOfLife.name in ruleset.rules else 1,
)


class _Heuristic:
    """A greedy heuristic: roughly how many points each action is worth to the acting seat."""

    def __init__(self, turn: Turn) -> None:
        self.view = view = turn.view
        self.me = view.merchants[turn.seat]
        rivals = [each for seat, each in enumerate(view.merchants) if seat != turn.seat]
        self.mine: dict[str, int] = dict(zip(view.goods, self.me.stock, strict=True))
        self.free = dict(zip(view.goods, self.me.free_boxes, strict=True))
        self.theirs = {good: [r.stock[i] for r in rivals] for i, good in enumerate(view.goods)}
        self.seat, extras = turn.seat, turn.extras
        self.abilities = extras.get("abilities", [""] * len(view.merchants))
        self.ability = self.abilities[turn.seat]
        boxes = turn.ruleset.options.get("eights", math.inf)
        self.has_box = [used < boxes for used in extras.get("marked", [0] * len(view.merchants))]

    def value(self, action: Action) -> float:
        match action.kind, *action.args:
            case "take", face:
                return self.die_value(int(face))
            case "convert", good:
                return self.unit_value(good)
            case "trade", good:
                return self.call_value(good)
            case "raid", good:
                # Driving a rival out of one of our goods raises its multiplier.
                freed = self.theirs[good].count(1)
                return freed * self.mine[good] + self.price(good) * any(self.theirs[good]) / 4
            case "swap", give, get:
                cost = self.unit_value(give, ignore_boxes=True)
                return min(2, self.free[get]) * self.unit_value(get) - cost
            case ("double",):
                gained = self.mine[self.view.called] * (2 - self.view.multiplier)
                return 1 if gained > 1 or self.view.round == 3 else -1
            case ("join",):
                return 1 if self.view.multiplier > 1 else -1  # A good that is kept scores 1.
        return 0

    def price(self, good: str) -> int:
        """Return the multiplier that a good would trade at now."""
        return self.theirs[good].count(0)

    def unit_value(self, good: str, *, ignore_boxes: bool = False) -> float:
        """Estimate the value of one more unit of a good.

        One call sells a merchant's whole stock of a good, so a unit is worth more in a large stock.
        A good with no free box is worth nothing, unless `ignore_boxes` is set.
        """
        if not (ignore_boxes or self.free[good]):
            return 0
        return (0.5 + self.price(good)) * (1 + self.mine[good] / 2)

    def die_value(self, face: int) -> float:
        """Estimate the value of taking a die that shows `face`."""
        if face < self.view.wild_face:
            return self.unit_value(self.me.faces[face - 1])
        best = max(map(self.unit_value, self.mine))
        if face == self.view.wild_face:
            return best if self.ability == "broker" else best / 2
        eights = {"patron": 2 * len(self.view.merchants), "artisan": best, "speculator": 3}
        own = float(eights.get(self.ability, 1)) if self.has_box[self.seat] else 0
        return own + self.denial_value()

    def denial_value(self) -> float:
        """Estimate the value of taking an 8 so that the patron, who picks later, gets none."""
        seats = len(self.view.merchants)
        for wait in range(1, len(self.view.pool)):
            if self.abilities[seat := (self.seat + wait) % seats] == "patron":
                # Each seat that picks before the patron can take one of the eights.
                can_deny = list(self.view.pool).count(EIGHT) <= wait
                return seats if can_deny and self.has_box[seat] else 0
        return 0

    def call_value(self, good: str) -> float:
        """Estimate how much more than the average rival this seat gains by calling a good."""
        lead = self.mine[good] - sum(self.theirs[good]) / len(self.theirs[good])
        return lead * (self.price(good) - (1 if self.ability else 0))
