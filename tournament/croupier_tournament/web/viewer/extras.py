"""Draws the extras of house rules that a game's picture does not know of."""

from collections.abc import Iterator, Mapping
from typing import Any

from croupier.rules.picture import Part, Tally
from croupier_tournament.web.rendering import plain_words


class WatchedExtras(dict[str, Any]):
    """The extras of a match's current position, and the names that its picture has looked up."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._read: set[str] = set()
        self._not_by_seat: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._read.add(name)
        return super().get(name, default)

    def move_to(self, extras: Mapping[str, Any]) -> None:
        """Replace the contents with another position's."""
        self.clear()
        self.update(extras)

    def unread_parts(self) -> Iterator[Part]:
        """Draw each unread extra, at the seats if it has always had an item for each of them."""
        for name, value in self.items():
            if not (isinstance(value, list) and len(value) == self._seats):
                self._not_by_seat.add(name)
            if name not in self._read:
                places = [(None, value)] if name in self._not_by_seat else enumerate(value)
                label = name.replace("_", " ").capitalize()
                yield from (_part(label, each, seat) for seat, each in places)


def _part(label: str, value: Any, seat: int | None) -> Part:
    if type(value) in (int, float):
        return Tally(label, value, seat=seat)
    return Part(f"{label}: {plain_words(value)}", seat=seat)
