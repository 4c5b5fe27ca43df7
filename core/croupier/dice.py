"""All of a match's randomness, drawn from a secret. `docs/replays.md` gives the recipe."""

import hashlib
import itertools
import secrets
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Self

from croupier.errors import GameError
from croupier.waits import Faces

SECRET_BYTES = 16
MAX_DICE = 1000

_address = struct.Struct("<QIII").pack
_seeds_in = struct.Struct("<16I").unpack


class Secret:
    """The 128 bits that decide every die of a league."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self._dice = hashlib.blake2b(key=key, person=b"dice")
        self._seeds = hashlib.blake2b(key=key, person=b"bots")

    @classmethod
    def new(cls, seed: str | None = None) -> Self:
        """Take a secret from the operating system, or make the one that a typed seed stands for."""
        if seed is None:
            return cls(secrets.token_bytes(SECRET_BYTES))
        return cls(hashlib.sha256(seed.encode(errors="surrogateescape")).digest()[:SECRET_BYTES])

    @property
    def hash(self) -> str:
        """What can be published before play, to show later that the dice were not chosen."""
        return hashlib.sha256(self.key).hexdigest()

    def dice_bytes(self, deal: int, seat: int, turn: int, block: int) -> bytes:
        """Return one block of the bytes from which a turn's dice are read."""
        digest = self._dice.copy()
        digest.update(_address(deal, seat, turn, block))
        return digest.digest()

    def bot_seeds(self, deal: int, seat: int) -> Iterator[int]:
        """Yield a 32-bit seed for each of a seat's decisions."""
        for block in itertools.count():
            digest = self._seeds.copy()
            digest.update(_address(deal, seat, 0, block))
            yield from _seeds_in(digest.digest())


class Dice:
    """The dice of one deal.

    Each run of one seat's steps has bytes of its own. So what a seat rolls hardly depends on what
    anyone did earlier, and two plays of one deal share most of their luck.
    """

    __slots__ = ("_blocks", "_deal", "_secret", "_turns", "_unused", "holder")

    def __init__(self, secret: Secret, deal: int, seats: int) -> None:
        self.holder: int | None = None
        self._secret = secret
        self._deal = deal
        self._turns = [0] * seats

    def pass_to(self, seat: int) -> None:
        """Begin a run of steps by `seat`. Call this before any step that is not the holder's."""
        if not 0 <= seat < len(self._turns):
            raise GameError(f"the game is waiting for seat {seat}, and there is no such seat")
        self.holder = seat
        self._turns[seat] += 1
        self._unused = b""
        self._blocks = 0

    def roll(self, seat: int, dice: int, sides: int | Sequence[int]) -> Faces:
        """Roll for the holder."""
        face_of, rejected = _reading(dice, sides if isinstance(sides, int) else tuple(sides))
        faces = b""
        while missing := dice - len(faces):
            unused = self._unused
            if not unused:
                unused = self._secret.dice_bytes(self._deal, seat, self._turns[seat], self._blocks)
                self._blocks += 1
            faces += unused[:missing].translate(face_of, rejected)
            self._unused = unused[missing:]
        return tuple(faces if dice == 1 else sorted(faces, reverse=True))


def deal_for(deal: int, forfeits: int) -> int:
    """Return the deal to use at a table with forfeits. Each one that is added gives new dice."""
    return deal % 2**32 + forfeits * 2**32


def faces_of(sides: int | Sequence[int]) -> Faces:
    """List the faces of a die."""
    return tuple(range(1, sides + 1) if isinstance(sides, int) else sides)


@lru_cache(maxsize=1024)
def _reading(dice: int, sides: int | Faces) -> tuple[bytes, bytes]:
    """Return the face that each byte stands for, and the bytes that would make the die unfair."""
    faces = faces_of(sides)
    if not 1 <= dice <= MAX_DICE:
        raise GameError(f"a roll needs 1 to {MAX_DICE} dice, not {dice}")
    if not 1 <= len(faces) <= 255 or not all(1 <= face <= 255 for face in faces):
        raise GameError(f"a die needs 1 to 255 sides with faces from 1 to 255, not {sides}")
    face_of = bytes(faces[byte % len(faces)] for byte in range(256))
    return face_of, bytes(range(256 - 256 % len(faces), 256))
