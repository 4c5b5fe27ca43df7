"""Records what each of a duel's two bots won in each deal."""

from collections import defaultdict

import numpy as np

from croupier_tournament.standings.ratings import Floats


class DuelScores:
    """The win share and the luck of each bot in each match of a duel.

    The bots are numbered 0 and 1, and so are the two plays of a deal. Within each play, matches
    must be added in the order of their deals, because that order is what pairs them.
    """

    def __init__(self) -> None:
        self.matches = [0, 0]
        """How many deals have had their first play, and how many have had their second."""
        self._results: list[dict[int, list[tuple[float, float]]]] = [
            defaultdict(list),
            defaultdict(list),
        ]

    @property
    def deals(self) -> int:
        """How many deals have had both plays."""
        return min(self.matches)

    def add(self, play: int, results: dict[int, tuple[float, float]]) -> None:
        """Record a match. `results` maps each bot that played to its (win share, luck)."""
        for bot, result in results.items():
            self._results[bot][play].append(result)
        self.matches[play] += 1

    def shares(self, bot: int, *, raw: bool = False) -> Floats:
        """Return a bot's win share in each deal that has had both plays.

        The bot's luck is subtracted, unless `raw` is set.
        """
        if not self.deals:
            return np.zeros(0)
        wins, luck = np.mean([each[: self.deals] for each in self._results[bot].values()], 0).T
        shares: Floats = wins if raw else wins - luck
        return shares

    def share(self, bot: int, *, raw: bool = False) -> float | None:
        """Return a bot's mean win share, clipped to [0, 1], or None if it has not played.

        The mean is over the deals that have had both plays. If there are none, it is over the raw
        results of the bot's matches.
        """
        shares = self.shares(bot, raw=raw).tolist()
        shares = shares or [win for each in self._results[bot].values() for win, _ in each]
        return min(max(sum(shares) / len(shares), 0.0), 1.0) if shares else None
