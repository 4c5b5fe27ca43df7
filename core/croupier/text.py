"""Formatting text for people, and escaping untrusted text so that it is safe to print."""

import unicodedata
from collections.abc import Iterable

# Control codes, lone surrogates, and line and paragraph separators.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str, limit: int | None = None) -> str:
    """Return `text` as one line, with control characters escaped so that a terminal ignores them.

    Text longer than `limit` characters is truncated first, and ends in `...`.
    """
    if limit is not None and len(text) > limit:
        text = text[: limit - 3] + "..."
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _unsafe(c) else c for c in text)


def printable_lines(text: str) -> str:
    """Like `printable`, but keep the line breaks."""
    return "\n".join(printable(line.expandtabs()) for line in text.splitlines())


def _unsafe(character: str) -> bool:
    category = unicodedata.category(character)
    return category in _UNSAFE_CATEGORIES or character in _DIRECTION_OVERRIDES


def spaced(items: Iterable[object]) -> str:
    """Join the items, such as the faces of a roll, with spaces."""
    return " ".join(map(str, items))


def counted(number: int, one: str, many: str = "") -> str:
    """Write a number with its noun: `1 seat`, `1,200 seats`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def format_duration(seconds: float) -> str:
    """Format a duration in hours, minutes, seconds or milliseconds, according to its size."""
    for unit, size, least in (("h", 3600, 2), ("min", 60, 2), ("s", 1, 1)):
        if seconds >= size * least:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds * 1000:.2f} ms"
