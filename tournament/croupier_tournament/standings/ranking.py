"""Turning an estimate for each bot into a rank and a range of plausible ranks."""

from typing import Any

import numpy as np

from croupier.rules.waits import rank
from croupier_tournament.standings.ratings import Estimates, Flags


def ranking(estimates: Estimates, known: Flags) -> dict[int, dict[str, Any]]:
    """Return each bot's `rank`, `rank_range` and `clear_of_next`, from the first bot to the last.

    The range runs from just below all the significantly better bots to just above all the
    significantly worse ones. Bots that are not `known` share the last rank.
    """
    is_above = estimates.among(known).significantly_above()
    bots = np.flatnonzero(known).tolist()
    ranks = rank(estimates.values[known].round(6).tolist())
    order = sorted(range(len(bots)), key=ranks.__getitem__)
    rows = {
        bots[at]: {
            "rank": ranks[at],
            "rank_range": [1 + int(is_above[:, at].sum()), len(bots) - int(is_above[at].sum())],
            "clear_of_next": None if below is None else bool(is_above[at, below]),
        }
        for at, below in zip(order, [*order[1:], None], strict=False)
    }
    last = {"rank": len(bots) + 1, "rank_range": None, "clear_of_next": None}
    return rows | dict.fromkeys(np.flatnonzero(~known).tolist(), last)
