"""Step numbers for one seat, which do not depend on anything that is hidden from that seat.

A replay does not number forced choices. Whether a rival's choice was forced can depend on the
rival's secrets, so a replay's numbers would reveal them. For a seat, a forced choice is therefore
numbered like any other, unless the seat can tell that it was forced.
"""

from collections.abc import Collection, Iterator, Sequence

from croupier.engine.state import Event, Revealed, Taken, is_visible_to


class StepNumbering:
    """Numbers a State's steps for `seat` or, if it is None, as the replay does."""

    def __init__(self, seat: int | None) -> None:
        self.count = 0
        """The number of the latest step that was read."""
        self._seat = seat
        self._events_read = 0
        self._hidden_events: set[int] = set()

    def sees(self, seats: Collection[int] | None) -> bool:
        """Tell whether this point of view includes what is shown to `seats`."""
        return self._seat is None or is_visible_to(self._seat, seats)

    def knows_of(self, event: Taken) -> bool:
        """Tell whether this point of view includes the fact that a step was taken."""
        return event.is_announced or self.sees(event.seen_by)

    def knows_legal_actions(self, chooser: int) -> bool:
        """Tell whether the seat can work out what `chooser` may play after the events read."""
        return chooser == self._seat or not self._hidden_events

    def skip(self, events: Sequence[Event]) -> None:
        """Ignore the events so far, as if the match began after them."""
        self._events_read = len(events)

    def read(self, events: Sequence[Event]) -> Iterator[tuple[Event, int | None]]:
        """Yield each event that was added since the last call, with its number if it has one."""
        for index in range(self._events_read, len(events)):
            self._events_read, number = index + 1, None
            match event := events[index]:
                case Taken(step, replay_number, seen_by) if self.knows_of(event):
                    if replay_number or not self.knows_legal_actions(step.seat):
                        number = self.count = self.count + 1
                    if not self.sees(seen_by):
                        self._hidden_events.add(index)
                case Revealed(shown, to) if self.sees(to):
                    self._hidden_events.discard(shown)
            yield event, number


def count_steps(events: Sequence[Event], seat: int | None) -> int:
    """Count the steps that have a number for `seat`."""
    return sum(number is not None for _, number in StepNumbering(seat).read(events))
