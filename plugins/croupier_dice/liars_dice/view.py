"""Builds views of Liar's Dice quickly, from cached pieces of serialised protobuf.

Protobuf parses concatenated messages as one merged message, and does so far faster than Python can
set the fields one by one.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from croupier import Faces
from croupier_dice.liars_dice.v1.view_pb2 import Bid, Cup, LiarsDiceView

_cached = lru_cache(maxsize=16_384)
_parse = LiarsDiceView.FromString


def view_of(
    dice: Faces,
    dice_counts: Sequence[int],
    speaker: int,
    wild_faces: Sequence[int],
    bids: Iterable[tuple[int, int, int]],
    shown: Iterable[Faces],
) -> LiarsDiceView:
    """Return a new view with these fields. A bid is its seat, quantity and face."""
    pieces = [
        _encode_own_dice(*dice),
        _encode_public_fields(speaker, tuple(wild_faces), *dice_counts),
    ]
    for bid in bids:
        pieces.append(_encode_bid(*bid))
    for cup in shown:
        pieces.append(_encode_cup(*cup))
    return _parse(b"".join(pieces))


@_cached
def _encode_own_dice(*dice: int) -> bytes:
    return LiarsDiceView(dice=dice).SerializeToString()


@_cached
def _encode_public_fields(speaker: int, wild_faces: Faces, *dice_counts: int) -> bytes:
    view = LiarsDiceView(dice_counts=dice_counts, wild_faces=wild_faces, speaker=speaker)
    return view.SerializeToString()


@_cached
def _encode_bid(seat: int, quantity: int, face: int) -> bytes:
    return LiarsDiceView(bids=[Bid(seat=seat, quantity=quantity, face=face)]).SerializeToString()


@_cached
def _encode_cup(*dice: int) -> bytes:
    return LiarsDiceView(shown=[Cup(dice=dice)]).SerializeToString()
