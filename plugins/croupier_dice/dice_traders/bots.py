"""Bots for Dice Traders."""

from croupier import Action, Turn


def baseline(turn: Turn) -> str:
    """Gathers goods that its rivals lack, and calls the trade that gains most on them."""
    return max(turn.legal, key=_Appraisal(turn).of)


class _Appraisal:
    """Roughly how many points each action is worth to the seat whose turn it is."""

    def __init__(self, turn: Turn) -> None:
        self.view = view = turn.view
        self.me = view.merchants[turn.seat]
        rivals = [each for seat, each in enumerate(view.merchants) if seat != turn.seat]
        self.mine: dict[str, int] = dict(zip(view.goods, self.me.stock, strict=True))
        self.free = dict(zip(view.goods, self.me.free_boxes, strict=True))
        self.theirs = {good: [r.stock[i] for r in rivals] for i, good in enumerate(view.goods)}
        self.ability = turn.extras.get("abilities", [""] * len(view.merchants))[turn.seat]

    def of(self, action: Action) -> float:
        match action.kind, *action.args:
            case "take", face:
                return self.die(int(face))
            case "convert", good:
                return self.gain(good)
            case "trade", good:
                return self.call(good)
            case "raid", good:
                # Driving a rival out of one of our goods raises its multiplier.
                freed = self.theirs[good].count(1)
                return freed * self.mine[good] + self.price(good) * any(self.theirs[good]) / 4
            case "swap", give, get:
                return min(2, self.free[get]) * self.gain(get) - self.gain(give, free=True)
            case ("double",):
                gained = self.mine[self.view.called] * (2 - self.view.multiplier)
                return 1 if gained > 1 or self.view.round == 3 else -1
            case ("join",):
                return 1 if self.view.multiplier > 1 else -1  # A good that is kept scores 1.
        return 0

    def price(self, good: str) -> int:
        """Return the multiplier that a good would trade at now."""
        return self.theirs[good].count(0)

    def gain(self, good: str, *, free: bool = False) -> float:
        """Value one more of a good. One call sells a whole pile, so a pile is worth adding to."""
        if not (free or self.free[good]):
            return 0
        return (0.5 + self.price(good)) * (1 + self.mine[good] / 2)

    def die(self, face: int) -> float:
        if face < self.view.wild_face:
            return self.gain(self.me.faces[face - 1])
        best = max(map(self.gain, self.mine))
        if face == self.view.wild_face:
            return best if self.ability == "broker" else best / 2
        eights = {"patron": 2 * len(self.view.merchants), "artisan": best, "speculator": 3}
        return float(eights.get(self.ability, 1))

    def call(self, good: str) -> float:
        lead = self.mine[good] - sum(self.theirs[good]) / len(self.theirs[good])
        return lead * (self.price(good) - (1 if self.ability else 0))
