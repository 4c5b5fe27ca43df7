"""A match's dice and its bots' seeds, all derived from a secret by keyed BLAKE2b.

`docs/replays.md` specifies the algorithm.
"""

import hashlib
import secrets
import struct
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Self

from croupier.errors import GameError
from croupier.rules.draw import Draw
from croupier.rules.waits import Faces, Roll, faces_of

SECRET_BYTES = 16
MAX_DICE = 1000

_BLOCK_BYTES, _OPENING_BYTES, _SEEDS_A_BLOCK = 64, 8, 16
_DICE_COUNTS = range(1, MAX_DICE + 1)
_address = struct.Struct("<QII").pack
_seeds_in = struct.Struct("<16I").unpack


class Secret:
    """The 128-bit key from which every die of a league is derived."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self._dice = hashlib.blake2b(key=key, person=b"dice")
        self._seeds = hashlib.blake2b(key=key, person=b"bots")

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self.key,)  # The hash objects cannot be pickled.

    @classmethod
    def new(cls, seed: str | None = None) -> Self:
        """Make a random secret or, given a seed, derive one from the seed's SHA-256 hash."""
        if seed is None:
            return cls(secrets.token_bytes(SECRET_BYTES))
        return cls(hashlib.sha256(seed.encode(errors="surrogateescape")).digest()[:SECRET_BYTES])

    @cached_property
    def hash(self) -> str:
        """A commitment to the secret. Publishing it before play shows that the dice were fixed."""
        return hashlib.sha256(self.key).hexdigest()

    def dice_block(self, deal: int, number: int, depth: int) -> bytes:
        """Return one 64-byte block of a deal's random bytes, addressed by `number` and `depth`."""
        digest = self._dice.copy()
        digest.update(_address(deal, number, depth))
        return digest.digest()

    def seed_block(self, deal: int, number: int) -> tuple[int, ...]:
        """Return one block of a deal's seeds for decisions: 16 numbers of 32 bits each."""
        digest = self._seeds.copy()
        digest.update(_address(deal, number, 0))
        return _seeds_in(digest.digest())


class DiceStream:
    """The dice of one deal, and the seeds of its decisions.

    A run is an unbroken sequence of rolls by one seat, and each run has its own stream of bytes.
    What a seat rolls therefore hardly depends on earlier choices, and two plays of one deal share
    most of their luck (common random numbers).

    Hashing is slow and most runs need only a few bytes, so eight runs take their first eight bytes
    from one shared block. A run that needs more continues with blocks of its own.
    """

    def __init__(self, secret: Secret, deal: int, seats: int) -> None:
        self._secret = secret
        self._deal = deal
        self._seats = seats
        self._roller: int | None = None
        # A seat numbers its runs and its decisions `seat`, `seat + seats`, and so on.
        self._next_runs: list[int] = [*range(seats)]
        self._next_decisions = self._next_runs[:]
        self._openings = b""  # The first bytes of each run, in order.
        self._bytes = b""  # The current run reads these, from `_position` up to `_end`.
        self._run = self._depth = self._position = self._end = 0
        self._seeds: tuple[int, ...] = ()

    def roll(self, seat: int, dice: int, sides: int | Sequence[int]) -> Faces:
        """Roll `dice` dice for a seat, and return the faces from high to low."""
        if seat != self._roller:
            self._begin_run(seat)
        if sides == 6:
            face_of = _SIX_SIDED
        else:
            face_of = _faces_by_byte(sides if type(sides) is int else faces_of(sides))
        if dice == 1:
            return (self._next_face(face_of),)
        if dice not in _DICE_COUNTS:
            raise GameError(f"a roll needs 1 to {MAX_DICE} dice, not {dice}")
        faces = [self._next_face(face_of) for _ in range(int(dice))]
        faces.sort()
        faces.reverse()
        return tuple(faces)

    def outcome(self, roll: Roll) -> Faces:
        """Return the faces of a Roll or a Draw, from high to low."""
        if not isinstance(roll, Draw):
            return self.roll(roll.seat, roll.dice, roll.sides)
        left = list(roll.sides)
        drawn = [left.pop(self.roll(roll.seat, 1, len(left))[0] - 1) for _ in range(roll.dice)]
        return tuple(sorted(drawn, reverse=True))

    def seed(self, seat: int) -> int:
        """Return the seed for a seat's next decision."""
        if not 0 <= seat < self._seats:
            raise _no_such_seat(seat)
        decision = self._next_decisions[seat]
        self._next_decisions[seat] = decision + self._seats
        while decision >= len(self._seeds):
            self._seeds += self._secret.seed_block(self._deal, len(self._seeds) // _SEEDS_A_BLOCK)
        return self._seeds[decision]

    def _begin_run(self, seat: int) -> None:
        if not 0 <= seat < self._seats:
            raise _no_such_seat(seat)
        self._roller, self._run, self._depth = seat, self._next_runs[seat], 0
        self._next_runs[seat] = self._run + self._seats
        self._position = self._run * _OPENING_BYTES
        self._end = self._position + _OPENING_BYTES
        while len(self._openings) < self._end:
            number = len(self._openings) // _BLOCK_BYTES
            self._openings += self._secret.dice_block(self._deal, number, 0)
        self._bytes = self._openings

    def _next_face(self, face_of: Faces) -> int:
        while True:
            if self._position == self._end:
                self._depth += 1
                self._bytes = self._secret.dice_block(self._deal, self._run, self._depth)
                self._position, self._end = 0, _BLOCK_BYTES
            face = face_of[self._bytes[self._position]]
            self._position += 1
            if face:
                return face


def _no_such_seat(seat: int) -> GameError:
    return GameError(f"the game is waiting for seat {seat}, and there is no such seat")


def deal_for(deal: int, forfeits: int) -> int:
    """Return the deal for a table at which `forfeits` seats are forfeited by suspended bots.

    Each further forfeit gives different dice.
    """
    return deal % 2**32 + forfeits * 2**32


@lru_cache(maxsize=1024)
def _faces_by_byte(sides: int | Faces) -> Faces:
    """Map each byte to a face, for rejection sampling. Bytes that would bias the die map to 0."""
    faces = faces_of(sides)
    if not 1 <= len(faces) <= 255 or not all(1 <= face <= 255 for face in faces):
        raise GameError(f"a die needs 1 to 255 sides with faces from 1 to 255, not {sides}")
    return faces * (256 // len(faces)) + (0,) * (256 % len(faces))


_SIX_SIDED = _faces_by_byte(6)
