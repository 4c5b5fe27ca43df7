"""The option `--range NAME=LOW:HIGH`, and the map between a range and the unit interval."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import printable

MOST_RANGES = 30
_NUMBER = r"\s*([-+]?(?:\d{1,12}\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)\s*"
_SIGNIFICANT_DIGITS = 3


class Range(NamedTuple):
    """The values that one parameter may take. They are whole if both bounds are ints."""

    name: str
    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def value_at(self, point: float) -> float:
        """Return the value at a point from 0 to 1. Every whole value has an equal stretch."""
        width = self.high - self.low
        if self.is_whole:
            return min(self.low + math.floor(point * (width + 1)), self.high)
        digits = _SIGNIFICANT_DIGITS - math.ceil(math.log10(width))
        return float(min(max(round(self.low + point * width, digits), self.low), self.high))

    def point_of(self, value: object) -> float:
        """Return the point nearest to a starting value, or the middle if that is not a number."""
        if not isinstance(value, int | float):
            return 0.5
        offset = (value - self.low + self.is_whole / 2) / (self.high - self.low + self.is_whole)
        return min(max(offset, 0.0), 1.0)


def parse_ranges(typed: Sequence[str]) -> list[Range]:
    """Parse the values of `--range`."""
    if not 1 <= len(typed) <= MOST_RANGES:
        raise InputError(f"give from 1 to {MOST_RANGES} ranges, like --range limit=5:50")
    ranges: dict[str, Range] = {}
    for text in typed:
        if not (found := re.fullmatch(rf"\s*(\w+)\s*={_NUMBER}:{_NUMBER}", text, re.ASCII)):
            raise InputError(
                f"--range `{printable(text, 60)}` is not NAME=LOW:HIGH; write it like limit=5:50"
            )
        low, high = (int(n) if n.lstrip("+-").isdigit() else float(n) for n in found.group(2, 3))
        if low >= high:
            raise InputError(f"in --range `{printable(text, 60)}`, LOW must be below HIGH")
        if found[1] in ranges:
            raise InputError(f"--range names `{found[1]}` twice; remove one")
        ranges[found[1]] = Range(found[1], low, high)
    return list(ranges.values())
