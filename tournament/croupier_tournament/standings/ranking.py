"""From a figure for each bot to ranks, and to how sure they are."""

from typing import Any

import numpy as np

from croupier.rules.waits import rank
from croupier_tournament.standings.ratings import Estimates, Flags


def ranking(estimates: Estimates, known: Flags) -> dict[int, dict[str, Any]]:
    """Return the keys about rank for each bot, from first to last. Those not `known` come last."""
    clear = estimates.among(known).clear()
    bots = np.flatnonzero(known).tolist()
    ranks = rank(estimates.values[known].round(6).tolist())
    order = sorted(range(len(bots)), key=ranks.__getitem__)
    rows = {
        bots[at]: {
            "rank": ranks[at],
            "rank_range": [1 + int(clear[:, at].sum()), len(bots) - int(clear[at].sum())],
            "clear_of_next": None if below is None else bool(clear[at, below]),
        }
        for at, below in zip(order, [*order[1:], None], strict=False)
    }
    last = {"rank": len(bots) + 1, "rank_range": None, "clear_of_next": None}
    return rows | dict.fromkeys(np.flatnonzero(~known).tolist(), last)
