"""Writing a `Replay` of game.proto quickly.

Protobuf reads messages end to end as one. So the usual parts are encoded apart, each in the
cheapest way, and joined.
"""

from collections.abc import Mapping
from functools import lru_cache

from croupier.fault import Fault
from croupier.result import write_result
from croupier.v1 import game_pb2
from croupier.waits import Result

_DEAL, _STEPS = 0x08, 0x12  # The tags of fields 1 and 2.


def pack(
    deal: int,
    steps: list[int],
    result: Result | None,
    faults: Mapping[int, Fault],
    stopped_at: int,
    void: str,
) -> bytes:
    """Return the stored form of a match. One without a result is void."""
    packed = _play(deal, steps)
    if faults or stopped_at or result is None:
        messages = [fault.message() for _, fault in sorted(faults.items())]
        packed += game_pb2.Replay(
            faults=messages, stopped_at=stopped_at, void=void if result is None else ""
        ).SerializeToString()
    return packed if result is None else packed + _result(result.places, result.scores)


def _play(deal: int, steps: list[int]) -> bytes:
    """A number below 128 is its own encoding, and most games have no other."""
    try:
        if deal and steps and (plain := bytearray(steps)).isascii():
            return bytes(_field(_DEAL, deal)) + _steps_header(len(plain)) + plain
    except ValueError:
        pass
    return game_pb2.Replay(deal=deal, steps=steps).SerializeToString()


def _field(tag: int, number: int) -> list[int]:
    """A tag, and then a number in groups of seven bits, from the lowest."""
    encoded = [tag]
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return encoded


@lru_cache(maxsize=4096)
def _steps_header(length: int) -> bytes:
    return bytes(_field(_STEPS, length))


@lru_cache(maxsize=4096)
def _result(places: tuple[int, ...], scores: tuple[float, ...] | None) -> bytes:
    replay = game_pb2.Replay()
    write_result(replay.result, Result(places, scores))
    return replay.SerializeToString()
