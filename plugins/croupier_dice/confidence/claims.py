"""The claims of Confidence, and who has seen the dice behind each."""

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
    """The dice of one shake, and who has looked at them. None is the spectators."""

    dice: Faces
    seen_by: set[int | None]

    def known_to(self, seat: int | None) -> Faces:
        return self.dice if seat in self.seen_by else ()


class Claim(NamedTuple):
    """A claim, and the dice as they lay when it was made."""

    seat: int
    hand: Faces
    move: str
    table: Faces
    cup: Cup

    def view(self, seat: int | None) -> view_pb2.Claim:
        return view_pb2.Claim(
            seat=self.seat,
            hand=self.hand,
            rank=rank_of(self.hand),
            category=str(category_of(self.hand)),
            move=self.move,
            table=self.table,
            cup=self.cup.known_to(seat),
        )
