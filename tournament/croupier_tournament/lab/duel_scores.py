"""Records what each of a duel's two bots won in each deal."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from croupier.analysis.luck import luck_by_side
from croupier.replays.replay import Replay
from croupier.rules.result import side_win_shares
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.standings.control_variate import luck_weights
from croupier_tournament.standings.ratings import Floats
from croupier_tournament.standings.scores import Bounds, side_scores

FIRST, SECOND, FIELD = range(3)


class _Gain(NamedTuple):
    """What one side got from one match."""

    win: float
    luck: float
    score: float
    """NaN if the match has no scores."""
    has_fault: bool


class DuelScores:
    """The win share, the luck and the score of each bot in each match of a duel.

    The two plays of a deal are numbered 0 and 1. Within each play, matches must be added in the
    order of their deals, because that order is what pairs them.
    """

    def __init__(self, ruleset: RulesetInfo, *, weighs_luck: bool = False) -> None:
        """Set `weighs_luck` if the values are rough, so that only part of the luck may be real."""
        self.matches = [0, 0]
        """How many deals have had their first play, and how many have had their second."""
        self._ruleset = ruleset
        self._weighs_luck = weighs_luck
        self._gains: list[dict[int, list[_Gain]]] = [defaultdict(list), defaultdict(list)]
        self._all_scores: list[float] = []

    @property
    def deals(self) -> int:
        """How many deals have had both plays."""
        return min(self.matches)

    @property
    def bounds(self) -> Bounds:
        """The range of scores that the game declares, or else that of all sides so far."""
        return Bounds.of(self._ruleset, np.array(self._all_scores))

    def add(
        self, play: int, bots: tuple[int, ...], replay: Replay, luck: tuple[float, ...]
    ) -> None:
        """Record a match, given each seat's bot and luck."""
        ruleset = self._ruleset
        scores, has_fault = side_scores(ruleset, replay)
        wins = side_win_shares(ruleset, replay.places)
        lucks = luck_by_side(ruleset, luck)
        for bot, *gain in zip(ruleset.by_side(bots), wins, lucks, scores, has_fault, strict=True):
            if bot != FIELD:
                self._gains[bot][play].append(_Gain._make(gain))
        self._all_scores += scores
        self.matches[play] += 1

    def shares(self, bot: int, *, raw: bool = False) -> Floats:
        """Return a bot's win share in each deal that has had both plays.

        If the duel is for wins, the bot's luck is subtracted, unless `raw` is set.
        """
        wins, luck, _, _ = self._columns(bot)
        return self._by_deal(wins, None if raw or self._ruleset.rank_by != "wins" else luck)

    def scores(self, bot: int, *, raw: bool = False) -> Floats:
        """Return a bot's mean score in each deal of a duel for score, as `shares` does its wins."""
        _, luck, scores, has_fault = self._columns(bot)
        return self._by_deal(self.bounds.charge(scores, has_fault != 0), None if raw else luck)

    def _by_deal(self, results: Floats, luck: Floats | None) -> Floats:
        means: Floats = results.mean(axis=1)
        if luck is not None:
            luck = luck.mean(axis=1)
            means -= luck * (luck_weights(means, luck) if self._weighs_luck else 1)
        return means

    def share(self, bot: int, *, raw: bool = False) -> float | None:
        """Return a bot's mean win share, clipped to [0, 1], or None if it has not played.

        The mean is over the deals that have had both plays. If there are none, it is over the raw
        results of the bot's matches.
        """
        shares = self.shares(bot, raw=raw).tolist()
        shares = shares or [gain.win for each in self._gains[bot].values() for gain in each]
        return min(max(sum(shares) / len(shares), 0.0), 1.0) if shares else None

    def _columns(self, bot: int) -> Floats:
        """Return a bot's gains as an array by field, by deal, and by the plays that it had."""
        if not self.deals:
            return np.zeros((len(_Gain._fields), 0, 1))
        return np.array([each[: self.deals] for each in self._gains[bot].values()], float).T
