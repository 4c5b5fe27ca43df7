"""Deciding which match, if any, loses by a bot's crash, timeout or disconnection."""

from collections.abc import Collection, Iterator

from croupier.match.answers import Failure


class BlameLedger:
    """The failures of one bot that have cost it no match, and the matches suspected of each.

    A bot that fails with several turns outstanding may have failed on any of them, so none is
    blamed. Those turns are then asked again one at a time. If the failure recurs, its match is
    blamed, and the earlier failure counts as explained.
    """

    def __init__(self) -> None:
        self._unexplained: list[tuple[Failure, Collection[int]]] = []

    def __iter__(self) -> Iterator[Failure]:
        return (failure for failure, _ in self._unexplained)

    def excuse(self, failure: Failure, suspects: Collection[int] = ()) -> None:
        """Record a failure that costs no match. `suspects` are those that may have caused it."""
        self._unexplained.append((failure, suspects))

    def blame(self, failure: Failure, suspects: Collection[int], *, excuse_first: bool) -> bool:
        """Tell whether a failure costs its match, and record it if it does not.

        It does if there is only one suspect. With `excuse_first`, that match must also have been
        a suspect before.
        """
        others = [entry for entry in self._unexplained if not any(n in entry[1] for n in suspects)]
        if len(suspects) != 1 or (excuse_first and len(others) == len(self._unexplained)):
            self.excuse(failure, suspects)
            return False
        self._unexplained = others
        return True
