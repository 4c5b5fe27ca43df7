"""Fast encoding of a finished match in its stored form, the `Replay` message of game.proto.

Concatenating serialised protobuf messages merges them, so the parts are encoded separately.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from croupier.engine.faults import Fault
from croupier.protocol.wire_format import header, varint_field
from croupier.rules.result import write_result
from croupier.rules.waits import Result
from croupier.v1 import game_pb2

_DEAL, _STEPS = game_pb2.Replay.DEAL_FIELD_NUMBER, game_pb2.Replay.STEPS_FIELD_NUMBER


def encode_replay(
    deal: int,
    steps: Sequence[int],
    result: Result | None,
    faults: Mapping[int, Fault],
    stopped_at: int,
    void_reason: str,
) -> bytes:
    """Return the stored form of a match. One without a result is void."""
    packed = _encode_steps(deal, steps)
    if faults or stopped_at or result is None:
        messages = [fault.message() for _, fault in sorted(faults.items())]
        packed += game_pb2.Replay(
            faults=messages, stopped_at=stopped_at, void=void_reason if result is None else ""
        ).SerializeToString()
    return packed if result is None else packed + _encode_result(result.places, result.scores)


def encode_notes(notes: Mapping[int, str]) -> bytes:
    """Return what follows the stored form of a match that has notes, given those by step."""
    return game_pb2.Replay(notes=notes).SerializeToString(deterministic=True)


def without_notes(encoded: bytes) -> bytes:
    """Return the stored form of a match, less its notes."""
    notes = game_pb2.Replay.FromString(encoded).notes
    return encoded.removesuffix(encode_notes(notes)) if notes else encoded


def _encode_steps(deal: int, steps: Sequence[int]) -> bytes:
    """Encode the deal and the steps.

    A number below 128 is a one-byte varint, and most games have no larger ones. Their steps are
    then copied as bytes, without the protobuf library.
    """
    try:
        if deal and steps and (plain := bytearray(steps)).isascii():
            return varint_field(_DEAL, deal) + header(_STEPS, len(plain)) + plain
    except ValueError:
        pass
    return game_pb2.Replay(deal=deal, steps=steps).SerializeToString()


@lru_cache(maxsize=4096)
def _encode_result(places: tuple[int, ...], scores: tuple[float, ...] | None) -> bytes:
    replay = game_pb2.Replay()
    write_result(replay.result, Result(places, scores))
    return replay.SerializeToString()
