"""Views of Liar's Dice, put together from pieces that were encoded before.

Protobuf reads messages end to end as one, and does so far faster than Python can fill in fields.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from croupier import Faces
from croupier_dice.liars_dice.v1.view_pb2 import Bid, Cup, LiarsDiceView

_remembered = lru_cache(maxsize=16_384)
_read = LiarsDiceView.FromString


def view_of(
    dice: Faces,
    dice_counts: Sequence[int],
    speaker: int,
    wild_faces: Sequence[int],
    bids: Iterable[tuple[int, int, int]],
    shown: Iterable[Faces],
) -> LiarsDiceView:
    """Return a new view with these fields. A bid is its seat, quantity and face."""
    pieces = [_own(*dice), _table(speaker, tuple(wild_faces), *dice_counts)]
    for bid in bids:
        pieces.append(_bid(*bid))
    for cup in shown:
        pieces.append(_cup(*cup))
    return _read(b"".join(pieces))


@_remembered
def _own(*dice: int) -> bytes:
    return LiarsDiceView(dice=dice).SerializeToString()


@_remembered
def _table(speaker: int, wild_faces: Faces, *dice_counts: int) -> bytes:
    view = LiarsDiceView(dice_counts=dice_counts, wild_faces=wild_faces, speaker=speaker)
    return view.SerializeToString()


@_remembered
def _bid(seat: int, quantity: int, face: int) -> bytes:
    return LiarsDiceView(bids=[Bid(seat=seat, quantity=quantity, face=face)]).SerializeToString()


@_remembered
def _cup(*dice: int) -> bytes:
    return LiarsDiceView(shown=[Cup(dice=dice)]).SerializeToString()
