"""Protobuf's wire format, for the few fields that are too frequent to encode with the library.

A protobuf parser merges concatenated messages into one, so the bytes from these functions can be
joined to bytes that the library has serialised.
"""

from functools import lru_cache

_VARINT, _DELIMITED, _FIXED32 = 0, 2, 5


def varint_field(field: int, number: int, wire_type: int = _VARINT) -> bytes:
    """Encode a one-byte tag and then a non-negative integer. The field number must be below 16."""
    encoded = [field << 3 | wire_type]
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


@lru_cache(maxsize=8192)
def header(field: int, length: int) -> bytes:
    """Encode the tag and length that start a field of bytes, a message or packed numbers."""
    return varint_field(field, length, _DELIMITED)


def fixed32_tag(field: int) -> int:
    """Return the tag byte that precedes the four bytes of a fixed32 field."""
    return field << 3 | _FIXED32
