"""The hash of a match, which leaves out whatever a handback may withhold.

It is the SHA-256 of the match's `Replay` message, cut down to its public fields. Hashing that form,
and not a transcript, means that a stored match's steps never have to be unpacked in Python.
"""

import hashlib

from croupier.engine.steps import pack_steps
from croupier.replays.replay import Replay
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2

# Any other field is left out, so that a new one is private at first, and changes no old hash.
_HASHED_FIELDS = {"deal", "steps", "result", "faults", "stopped_at", "void"}
_OTHER_FIELDS = set(game_pb2.Replay.DESCRIPTOR.fields_by_name) - _HASHED_FIELDS


def match_hash(encoded: bytes) -> bytes:
    """Hash a match, given in its stored form. Raise DecodeError if that is damaged."""
    message = game_pb2.Replay.FromString(encoded)
    message.DiscardUnknownFields()
    for name in _OTHER_FIELDS:
        message.ClearField(name)
    for fault in message.faults:
        fault.ClearField("detail")
    if message.void:
        message.void = "void"  # The game's error can name files on the organiser's machine.
    return hashlib.sha256(message.SerializeToString()).digest()


def encode(replay: Replay, ruleset: RulesetInfo) -> bytes | None:
    """Return the stored form of an exported match, or None if no stored match could be like it."""
    if not replay.has_valid_seats():
        return None
    try:
        has_result = replay.places or replay.scores
        result = game_pb2.Result(places=replay.places, scores=replay.scores) if has_result else None
        return game_pb2.Replay(
            deal=replay.deal,
            steps=pack_steps(replay.steps, ruleset.ids),
            result=result,
            faults=[fault.message() for fault in replay.faults],
            stopped_at=replay.stopped_at,
            void=replay.void,
        ).SerializeToString()
    except (KeyError, OverflowError, ValueError):
        return None
