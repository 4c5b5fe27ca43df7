"""The rules of Dice Traders."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, option, rank
from croupier_dice.dice_traders.sheets import Merchant, problem_with_sheets
from croupier_dice.dice_traders.text import PROMPTS, describe
from croupier_dice.dice_traders.v1.view_pb2 import DiceTradersView

GOODS = ("grain", "wine", "cloth", "oil", "salt")
SHEETS = [
    ["grain", "wine", "cloth", "oil", "salt"],
    ["wine", "cloth", "oil", "salt", "grain"],
    ["cloth", "oil", "salt", "grain", "wine"],
    ["oil", "salt", "grain", "wine", "cloth"],
    ["salt", "grain", "wine", "cloth", "oil"],
]
ROUNDS, BOXES = 3, 4


class DiceTraders(Game):
    """Draft dice for goods, and trade what the other merchants lack.

    Faces 1 to 5 stand for goods, differently on each merchant's sheet, and a 6 is a wild mark. You
    have four boxes for each good for the whole game, and a good gained with no box left is lost.

    There are three rounds, started by seats 0, 1 and 2. A round opens with as many drafts as there
    are merchants: one die is rolled for each merchant, and everyone in turn must `take` one. Then
    everyone in turn must `convert` each two wild marks into a good. Then everyone in turn calls a
    good that they hold to `trade`, or scores 1 if they hold none. Every holder sells all of that
    good, and each unit scores the number of merchants who held none.

    The highest score wins. Ties go to the larger stock left, in which a wild mark counts a half.

    Ruling: the sheets are our own design, and are dealt face up by a roll. Wild marks are not
    limited. The round's starter picks first, and the first pick moves left with each draft. Taking
    and converting are compulsory; an odd mark stays, as do marks with no box to go to.
    """

    id = "dice-traders"
    title = "Dice Traders"
    seat_counts = range(3, 6)
    overridable = ("goods", "sides", "drafts", "acquire", "marks_per_good", "calls", "trade",
                   "sell", "bonus")  # fmt: skip
    sheets = option(SHEETS, "For each sheet, the goods that its faces stand for.")
    goods: Sequence[str] = GOODS  # The goods, one to a face. The next face is the wild mark.
    sides = 6  # How many sides each die has. Any face above the wild mark gives nothing.

    def objection(self) -> str | None:
        return problem_with_sheets(self.sheets, self.goods, self.seats)

    def actions(self) -> Sequence[Action]:
        takes = [Action("take", face) for face in range(1, self.sides + 1)]
        return takes + [Action(kind, good) for kind in ("convert", "trade") for good in self.goods]

    def start(self) -> Wait:
        self.merchants = [
            Merchant(dict.fromkeys(self.goods, 0), dict.fromkeys(self.goods, BOXES))
            for _ in range(self.seats)
        ]
        self.pile = list(range(len(self.sheets)))
        self.phase, self.round, self.draft, self.player = "deal", 1, 1, 0
        self.pool: list[int] = []
        self.caller, self.called, self.multiplier = 0, "", 0
        return self.deal()

    def deal(self) -> Wait:
        """Deal the player a sheet, by rolling a die with one side for each sheet left."""
        if len(self.pile) == 1:
            return self.dealt((1,))
        return Roll(self.player, 1, self.dealt, sides=len(self.pile))

    def dealt(self, faces: Faces) -> Wait:
        merchant = self.merchants[self.player]
        merchant.sheet = self.pile.pop(faces[0] - 1)
        merchant.faces = self.sheets[merchant.sheet]
        self.say(self.player, "got sheet {}: {}", merchant.sheet, ", ".join(merchant.faces))
        self.player = self.left(self.player)
        return self.deal() if self.player else self.begin_draft(1)

    @property
    def starter(self) -> int:
        return (self.round - 1) % self.seats

    def drafts(self) -> int:
        """Return how many drafts a round has."""
        return self.seats

    def begin_draft(self, draft: int) -> Wait:
        self.phase, self.draft = "acquire", draft
        self.player = (self.starter + draft - 1) % self.seats
        return Roll(self.player, self.seats, self.offer, sides=self.sides)

    def offer(self, pool: Sequence[int]) -> Wait:
        self.pool = list(pool)
        return Choice(self.player, [Action("take", face) for face in sorted(set(pool))], self.took)

    def took(self, action: Action) -> Wait:
        self.pool.remove(action.args[0])
        return self.acquire(action.args[0])

    def acquire(self, face: int) -> Wait:
        """Give the player what a die that they took stands for, and go on with the draft."""
        merchant = self.merchants[self.player]
        if face <= len(self.goods):
            merchant.gain(merchant.faces[face - 1])
        elif face == len(self.goods) + 1:
            merchant.wilds += 1
        if self.pool:
            self.player = self.left(self.player)
            return self.offer(self.pool)
        if self.draft < self.drafts():
            return self.begin_draft(self.draft + 1)
        self.phase, self.player = "convert", self.starter
        return self.convert()

    def marks_per_good(self, seat: int) -> int:
        """Return how many wild marks a merchant converts into one good."""
        return 2

    def convert(self) -> Wait:
        merchant = self.merchants[self.player]
        legal = [Action("convert", good) for good in self.goods if merchant.free_boxes[good]]
        if legal and merchant.wilds >= self.marks_per_good(self.player):
            return Choice(self.player, legal, self.converted)
        self.player = self.left(self.player)
        return self.begin_call(self.starter) if self.player == self.starter else self.convert()

    def converted(self, action: Action) -> Wait:
        self.merchants[self.player].wilds -= self.marks_per_good(self.player)
        self.merchants[self.player].gain(action.args[0])
        return self.convert()

    def calls(self, seat: int) -> Sequence[str]:
        """List the goods that a merchant may call."""
        return [good for good, held in self.merchants[seat].stock.items() if held]

    def begin_call(self, seat: int) -> Wait:
        self.phase, self.caller, self.player = "trade", seat, seat
        if goods := self.calls(seat):
            return Choice(seat, [Action("trade", good) for good in goods], self.call)
        self.merchants[seat].score += 1
        self.say(seat, "had nothing to call, and scored 1")
        return self.end_call()

    def call(self, action: Action) -> Wait:
        [self.called] = action.args
        self.multiplier = sum(not merchant.stock[self.called] for merchant in self.merchants)
        return self.trade(self.merchants[self.player].stock[self.called])

    def trade(self, held: int) -> Wait:
        """Settle the trade for the player, who has `held` units of the called good.

        It is called once for each holder, starting with the caller.
        """
        return self.sell(held, self.multiplier)

    def sell(self, quantity: int, multiplier: int) -> Wait:
        """Sell `quantity` units of the player's called good, and go on to the next holder."""
        merchant, points = self.merchants[self.player], quantity * multiplier
        merchant.stock[self.called] -= quantity
        merchant.score += points
        if quantity:
            self.say(self.player, "sold {} {} for {}", quantity, self.called, points)
        while (seat := self.left(self.player)) != self.caller:
            self.player = seat
            if held := self.merchants[seat].stock[self.called]:
                return self.trade(held)
        return self.end_call()

    def end_call(self) -> Wait:
        self.called, self.multiplier = "", 0
        if self.left(self.caller) != self.starter:
            return self.begin_call(self.left(self.caller))
        if self.round == ROUNDS:
            return self.finish()
        self.round += 1
        return self.begin_draft(1)

    def bonus(self, seat: int) -> int:
        """Return the extra points that a merchant scores at the end of the match."""
        return 0

    def finish(self) -> Wait:
        self.phase = "over"
        for seat, merchant in enumerate(self.merchants):
            if bonus := self.bonus(seat):
                merchant.score += bonus
                self.say(seat, "scored {} more at the end", bonus)
        merits = [
            (each.score, sum(each.stock.values()) + each.wilds / 2) for each in self.merchants
        ]
        return Result(rank(merits), self.scores())

    def scores(self) -> Sequence[int]:
        return [merchant.score for merchant in self.merchants]

    def view(self, seat: int | None) -> DiceTradersView:
        return DiceTradersView(
            goods=self.goods,
            merchants=[merchant.view() for merchant in self.merchants],
            round=self.round,
            phase=self.phase,
            player=self.player,
            draft=self.draft,
            drafts=self.drafts(),
            pool=self.pool,
            wild_face=len(self.goods) + 1,
            caller=self.caller,
            called=self.called,
            multiplier=self.multiplier,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        return describe(self.view(seat), seat, names)

    def choice_prompt(self, seat: int) -> str | None:
        return PROMPTS.get(self.phase)

    def action_sentence(self, seat: int, action: Action) -> str | None:
        match action.kind, *action.args:
            case "take", int(face):
                meaning = dict(enumerate([*self.merchants[seat].faces, "a wild mark"], 1)).get(face)
                return f"took the {face}, for {meaning}" if meaning else f"took the {face}"
            case "convert", good:
                return f"converted wild marks into {good}"
            case "trade", good:
                return f"called a trade in {good}"
        return None
