"""Places in games that players go out of."""

from collections.abc import Sequence


def last_one_in(out: Sequence[int], seats: int) -> list[int]:
    """Place the seats in the reverse of the order in which they went `out`."""
    return [seats - out.index(seat) if seat in out else 1 for seat in range(seats)]
