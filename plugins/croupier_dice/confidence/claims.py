"""The claims of Confidence, and the record of which seats have seen the dice under the cup."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from croupier import Action, Faces
from croupier_dice.confidence.v1 import view_pb2
from croupier_dice.hands import all_hands, category_of, rank_of


@cache
def all_claims() -> tuple[Action, ...]:
    """List the claims from low to high."""
    return tuple(Action("claim", *hand) for hand in all_hands())


@dataclass
class Cup:
    """The dice under the cup after one shake, and the seats that have seen them.

    None in `seen_by` stands for the spectators.
    """

    dice: Faces
    seen_by: set[int | None]

    def known_to(self, seat: int | None) -> Faces:
        """Return the dice if `seat` has seen them, and otherwise an empty tuple."""
        return self.dice if seat in self.seen_by else ()


class Claim(NamedTuple):
    """A claim, and the dice as they lay when it was made."""

    seat: int
    hand: Faces
    move: str
    table: Faces
    cup: Cup

    def view(self, seat: int | None) -> view_pb2.Claim:
        """Return the claim as `seat` knows it, with the cup only if that seat has seen it."""
        return view_pb2.Claim(
            seat=self.seat,
            hand=self.hand,
            rank=rank_of(self.hand),
            category=str(category_of(self.hand)),
            move=self.move,
            table=self.table,
            cup=self.cup.known_to(seat),
        )
