"""Keeping the values of a bot's granted variables, such as keys, out of all that is stored."""

import os
from collections.abc import Mapping
from itertools import takewhile
from operator import eq

_SHORTEST_SECRET = 8  # A shorter value, such as `1`, would be found in ordinary words.
_ENOUGH_TO_RECOGNISE = 16


class Redactor:
    """Replaces each value with `$NAME`, even if its end has been cut off."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        longest_first = sorted(variables.items(), key=lambda each: -len(each[1]))
        self._secrets = {
            os.fsencode(value): f"${name}".encode()
            for name, value in longest_first
            if len(value) >= _SHORTEST_SECRET
        }
        self._held = b""

    def text(self, text: str) -> str:
        """Redact a whole message."""
        return self._redacted(text.encode()).decode(errors="replace") if self._secrets else text

    def stream(self, data: bytes) -> bytes:
        """Redact the next part of a stream, and hold back an end that may be part of a value.

        Pass no data at the end of the stream.
        """
        whole = self._held + data
        cut = len(whole) - max((_overlap(whole, each) for each in self._secrets if data), default=0)
        self._held = whole[cut:]
        return self._redacted(whole[:cut])

    def _redacted(self, data: bytes) -> bytes:
        for secret, name in self._secrets.items():
            start, rest = secret[:_ENOUGH_TO_RECOGNISE], secret[_ENOUGH_TO_RECOGNISE:]
            first, *others = data.replace(secret, name).split(start)
            data = name.join([first, *(_after_common_start(part, rest) for part in others)])
        return data


def _after_common_start(data: bytes, other: bytes) -> bytes:
    return data[len([*takewhile(bool, map(eq, data, other))]) :]


def _overlap(data: bytes, secret: bytes) -> int:
    """Return the length of the longest start of `secret` with which `data` ends."""
    return next((n for n in range(len(secret), 0, -1) if data.endswith(secret[:n])), 0)
