"""Deciding which match, if any, a bot forfeits when it crashes, times out or disconnects."""

from collections.abc import Collection, Iterable, Iterator

from croupier.match.answers import Failure


class BlameLedger:
    """One bot's incidents, each with the numbers of the matches that may have caused it.

    An incident is a failure for which no match has been blamed. A bot that fails with several turns
    outstanding may have failed on any of them, so none is blamed. Those turns are then sent again
    one at a time. If the failure recurs, that match is blamed, and the earlier failure counts as
    explained and is removed.
    """

    def __init__(self) -> None:
        self._unexplained: list[tuple[Failure, Collection[int]]] = []

    def __iter__(self) -> Iterator[Failure]:
        return (failure for failure, _ in self._unexplained)

    def record(self, failure: Failure, suspects: Collection[int] = ()) -> None:
        """Record a failure that costs no match. `suspects` are matches that may have caused it."""
        self._unexplained.append((failure, suspects))

    def take(self, unfinished: Iterable[int]) -> list[Failure]:
        """Remove and return the incidents that none of the `unfinished` matches is suspected of."""
        incidents, self._unexplained, settled = self._unexplained, [], []
        numbers = set(unfinished if incidents else ())
        for failure, suspects in incidents:
            if numbers.isdisjoint(suspects):
                settled.append(failure)
            else:
                self.record(failure, suspects)
        return settled

    def blame(self, failure: Failure, suspects: Collection[int], *, only_if_repeated: bool) -> bool:
        """Return whether a failure is a fault in its match. If not, record it as an incident.

        It is a fault if there is exactly one suspect. With `only_if_repeated`, that match must also
        be a suspect in an earlier incident.
        """
        unrelated = [each for each in self._unexplained if not any(n in each[1] for n in suspects)]
        if len(suspects) != 1 or (only_if_repeated and len(unrelated) == len(self._unexplained)):
            self.record(failure, suspects)
            return False
        self._unexplained = unrelated
        return True
