"""House rules for Liar's Dice."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from croupier import Action, Faces, HouseRule, Result, Wait, rank
from croupier_dice.liars_dice.rules import LiarsDice

EXACT = Action("exact")


class WildOnes(HouseRule, LiarsDice):
    """Ones count toward every bid."""

    name = "wild-ones"

    def wild_faces(self) -> Faces:
        return (*super().wild_faces(), 1)


class SpotOn(HouseRule, LiarsDice):
    """Whenever you may challenge, you may instead call `exact`. If the count equals the bid, the
    bidder loses; otherwise you do.
    """

    name = "spot-on"

    def actions(self) -> Sequence[Action]:
        return (*super().actions(), EXACT)

    def legal(self) -> Sequence[Action]:
        legal = super().legal()
        return (*legal, EXACT) if "challenge" in legal else legal

    def spoke(self, action: Action) -> Wait:
        if action != EXACT:
            return super().spoke(action)
        bidder, quantity, face = self.bids[-1]
        return self.lost(bidder if self.lift_cups(face) == quantity else self.speaker)

    def action_sentence(self, seat: int, action: Action) -> str | None:
        return "called the bid exact" if action == EXACT else super().action_sentence(seat, action)


class LoseADie(HouseRule, LiarsDice):
    """Two to six play in rounds. The loser of a round gives up a die and opens the next round, or
    the next player opens if that was the loser's last die. The last player with dice wins.

    Ruling: once fewer dice are left than `opening`, a round opens with a bid on all of them.
    """

    name = "lose-a-die"
    seat_counts = range(2, 7)
    opening = 1

    def start(self) -> Wait:
        self.out: list[int] = []
        return super().start()

    def left(self, seat: int) -> int:
        seat = super().left(seat)
        return self.left(seat) if seat in self.out else seat

    def lost(self, loser: int) -> Wait:
        self.dice_counts[loser] -= 1
        self.opening = min(self.opening, sum(self.dice_counts))
        self.say(loser, "lost a die, leaving {}", self.dice_counts[loser])
        if self.dice_counts[loser]:
            return self.begin_round(loser)
        self.out.append(loser)
        if len(self.out) < self.seats - 1:
            return self.begin_round(self.left(loser))
        worst_first = [*self.out, self.left(loser)]
        return Result(rank([worst_first.index(seat) for seat in range(self.seats)]))


class Perudo(HouseRule, LiarsDice):
    """Ones are wild, and a lost round costs a die. Nobody opens on ones. A bid on ones needs half
    the last quantity, rounded up, and another face after ones needs double plus one.

    When a player drops to one die and more than two are still in, the next round is palifico:
    nothing is wild, it may open on any face, and the face never changes.
    """

    name = "perudo"
    needs = ("lose-a-die", "wild-ones")
    palifico = False

    def begin_round(self, opener: int) -> Wait:
        counts = self.dice_counts
        dropped = any(len(cup) > counts[seat] == 1 for seat, cup in enumerate(self.shown))
        self.palifico = dropped and self.seats - counts.count(0) > 2
        if self.palifico:
            self.say(None, "This round is palifico: nothing is wild, and the face never changes")
        return super().begin_round(opener)

    def wild_faces(self) -> Faces:
        return () if self.palifico else super().wild_faces()

    def raises(self) -> Sequence[Action]:
        higher = super().raises()
        if not self.bids:
            return [bid for bid in higher if self.palifico or bid.args[1] != 1]
        _, quantity, face = self.bids[-1]
        if self.palifico:
            return [bid for bid in higher if bid.args[1] == face]
        if face == 1:
            return [bid for bid in higher if bid.args[1] == 1 or bid.args[0] > 2 * quantity]
        ones = [Action("bid", q, 1) for q in range(ceil(quantity / 2), quantity + 1)]
        return [*ones, *higher]

    def extras(self, seat: int | None) -> dict[str, Any]:
        """`palifico`: whether this round is palifico."""
        return super().extras(seat) | {"palifico": self.palifico}
