"""What each of a duel's two bots won, deal by deal."""

from collections import defaultdict

import numpy as np

from croupier_tournament.standings.ratings import Floats


class DuelScores:
    """A bot is 0 or 1, and so is a play. Within each play the deals come in order."""

    def __init__(self) -> None:
        self.matches = [0, 0]
        """How many deals have had their first play, and their second."""
        self._results: list[dict[int, list[tuple[float, float]]]] = [
            defaultdict(list),
            defaultdict(list),
        ]

    @property
    def deals(self) -> int:
        """How many deals have had both plays."""
        return min(self.matches)

    def add(self, play: int, results: dict[int, tuple[float, float]]) -> None:
        """Count a match, given the share of the win and the luck of each bot that sat at it."""
        for bot, result in results.items():
            self._results[bot][play].append(result)
        self.matches[play] += 1

    def shares(self, bot: int, *, raw: bool = False) -> Floats:
        """Return a bot's win share in each whole deal, less its luck unless `raw`."""
        if not self.deals:
            return np.zeros(0)
        wins, luck = np.mean([each[: self.deals] for each in self._results[bot].values()], 0).T
        shares: Floats = wins if raw else wins - luck
        return shares

    def share(self, bot: int, *, raw: bool = False) -> float | None:
        """Return a bot's win share over the whole deals, or if there are none, over its matches."""
        shares = self.shares(bot, raw=raw).tolist()
        shares = shares or [win for each in self._results[bot].values() for win, _ in each]
        return min(max(sum(shares) / len(shares), 0.0), 1.0) if shares else None
