"""Protobuf's encoding, for the few fields that are written too often to leave to protobuf.

A reader takes messages end to end as one, so what is written here can be joined to what it writes.
"""

from functools import lru_cache

_VARINT, _DELIMITED, _FIXED32 = 0, 2, 5


def varint_field(field: int, number: int) -> bytes:
    """Encode a field that holds a number from 0 up."""
    return _tagged(field << 3 | _VARINT, number)


@lru_cache(maxsize=8192)
def header(field: int, length: int) -> bytes:
    """Encode what goes before a field's bytes, its message or its packed numbers."""
    return _tagged(field << 3 | _DELIMITED, length)


def fixed32_tag(field: int) -> int:
    """Return the byte that goes before a field's four."""
    return field << 3 | _FIXED32


def _tagged(tag: int, number: int) -> bytes:
    """A tag, whose field must be below 16, and then a number in sevens of bits from the lowest."""
    encoded = [tag]
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)
