"""The hash of a match, which leaves out whatever a handback may withhold.

It is the SHA-256 of the match's `Replay` message, cut down to its public fields. Hashing that form,
and not a transcript, means that a stored match's steps never have to be unpacked in Python.
"""

import hashlib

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
