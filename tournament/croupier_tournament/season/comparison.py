"""Whether a team's latest version is clearly better than the one before it.

The field changes over time, so only tables whose rivals both versions have met are used. The share
of each win is regressed by least squares on the version, the seat and each rival's version. With
two seats, that is a comparison stratified by rival. Its variance is a sandwich estimate in which
each deal is one cluster, with a correction for leverage. Where bots are ranked by score, the score
takes the place of the share, scaled so that its bounds are 0 and 1.
"""

import itertools
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.engine.faults import Cause
from croupier.rules.ruleset import RulesetInfo
from croupier.text import counted
from croupier_tournament.standings.document import score_text
from croupier_tournament.standings.ratings import Z95, Flags, Floats
from croupier_tournament.standings.scores import Bounds
from croupier_tournament.store.rows import CAUSES, MatchColumns
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore

# A few matches that all went one way have no residuals, and would look certain. So the variance is
# averaged with the greatest that is possible, which is given the weight of this many deals.
_PRIOR_DEALS = 4
_ITSELF = 0
"""Stands for another copy of the same version among its rivals. No bot has this id."""


@dataclass(frozen=True)
class Comparison:
    """How two versions of a team's bot compare in one ruleset."""

    ruleset: int
    newer: int
    older: int
    difference: float
    """The newer version's win share less the older one's, against the same rivals."""
    interval: tuple[float, float]
    """The difference's 95% interval. It is from -1 to 1 if the versions share no rivals."""
    matches: int
    """How many matches of the two versions were compared."""
    score_width: float | None = None
    """If scores were compared, the width of their bounds, of which the figures are fractions."""

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        """What the interval says of the newer version."""
        low, high = self.interval
        return "better" if low > 0 else "worse" if high < 0 else "unclear"

    def describe(self) -> str:
        """Say in a sentence how the versions compare."""
        newer, older = f"Version {self.newer}", f"version {self.older}"
        if not self.matches:
            return f"{newer} cannot be compared with {older}, as they have not met the same rivals."
        is_clear = self.verdict != "unclear"
        claim = f"is clearly {self.verdict} than" if is_clear else "cannot be told apart from"
        figures = self.difference, *self.interval
        if self.score_width is None:
            change, low, high = (f"{100 * each:+.1f}" for each in figures)
            difference = f"win share differs by {change} percentage points"
        else:
            change, low, high = (score_text(self.score_width * each) for each in figures)
            difference = f"mean score differs by {change}"
        return (
            f"{newer} {claim} {older}: its {difference} (95%"
            f" interval {low} to {high}), over {counted(self.matches, 'match', 'matches')} against"
            " rivals that both have met."
        )


class Outcomes(NamedTuple):
    """The results of two versions, with a row for each seat that either of them took."""

    is_newer: Flags
    seats: NDArray[np.int64]
    rivals: NDArray[np.int64]
    """The ids of the bots in the other seats."""
    deals: NDArray[np.int64]
    shares: Floats
    """The seat's share of the win, or its scaled score."""

    def where(self, chosen: Flags) -> "Outcomes":
        """Return the chosen rows."""
        return Outcomes._make(column[chosen] for column in self)


def compare_versions(store: SeasonStore, team: Team) -> list[Comparison]:
    """Compare a team's last two versions, in each listed ruleset in which both have matches."""
    versions = {each.version: each.fingerprint for each in store.uploads(team.id) if each.version}
    ids = {bot.fingerprint: id for id, bot in store.bots().items() if bot.name == team.name}
    last_two = sorted(versions)[-2:]
    bots = [ids[versions[version]] for version in last_two if versions[version] in ids]
    if len(bots) < 2:
        return []
    comparisons = []
    for id, (ruleset, _) in store.listed_rulesets().items():
        deals = _deals_of(store, id, *bots)
        if (columns := store.sides_in(deals, ruleset)) is None:
            continue
        shares, width = _shares(ruleset, columns)
        if _has_both(outcomes := _outcomes_in(columns, shares, deals, *bots)):
            comparisons.append(Comparison(id, last_two[1], last_two[0], *estimate(outcomes), width))
    return comparisons


def estimate(outcomes: Outcomes) -> tuple[float, tuple[float, float], int]:
    """Return the difference in win share, its 95% interval, and how many rows it rests on."""
    outcomes = _against_shared_rivals(outcomes)
    if not _has_both(outcomes) or (fit := _regress(outcomes)) is None:
        return 0.0, (-1.0, 1.0), 0
    weights, residuals, leverages = fit
    deals = np.unique(outcomes.deals, return_inverse=True)[1]
    greatest = np.bincount(deals, abs(weights)) ** 2 / 4
    freedom = 1 - np.bincount(deals, leverages)
    observed = np.bincount(deals, weights * residuals) ** 2 / np.maximum(freedom, 1e-6)
    # A deal that the model fits whatever its result says nothing about the variance.
    observed = np.where(freedom > 1e-6, observed, greatest)
    effective_deals = greatest.sum() ** 2 / (greatest**2).sum()
    variance = np.average([observed.sum(), greatest.sum()], weights=[effective_deals, _PRIOR_DEALS])
    spread = _t_95(effective_deals - 1) * np.sqrt(variance) * np.array([-1, 0, 1])
    low, difference, high = np.clip(weights @ outcomes.shares + spread, -1, 1).round(9) + 0.0
    return float(difference), (float(low), float(high)), len(deals)


def _t_95(freedom: float) -> float:
    """Return the 97.5% point of Student's t distribution, by the Cornish-Fisher expansion."""
    freedom = max(freedom, 1)
    first, second = (Z95**3 + Z95) / 4, (5 * Z95**5 + 16 * Z95**3 + 3 * Z95) / 96
    return Z95 + first / freedom + second / freedom**2


def _has_both(outcomes: Outcomes) -> bool:
    return bool(outcomes.is_newer.any() and not outcomes.is_newer.all())


def _against_shared_rivals(outcomes: Outcomes) -> Outcomes:
    rivals, is_newer = outcomes.rivals, outcomes.is_newer
    shared = np.intersect1d(rivals[is_newer], rivals[~is_newer])
    return outcomes.where(np.asarray(np.isin(rivals, shared).all(axis=1)))


def _regress(outcomes: Outcomes) -> tuple[Floats, Floats, Floats] | None:
    """Return each row's weight in the version's effect, its residual and its leverage.

    Return None if the version's effect cannot be separated from those of the rivals and seats. The
    design matrix is sparse, so each of its rows is held as the indices of its ones.
    """
    seats = outcomes.rivals.shape[1] + 1
    rivals = np.unique(outcomes.rivals, return_inverse=True)[1].reshape(outcomes.rivals.shape)
    ones = np.vstack([outcomes.is_newer, 2 + outcomes.seats, 2 + seats + rivals.T])
    size, pairs = int(ones.max()) + 1, list(itertools.product(ones, repeat=2))
    gram = np.zeros((size, size))
    for a, b in pairs:
        gram += np.bincount(a * size + b, minlength=size**2).reshape(size, size)
    inverse = np.linalg.pinv(gram, 1e-10, hermitian=True)
    contrast = np.zeros(size)
    contrast[:2] = -1, 1
    if not np.allclose(gram @ (inverse @ contrast), contrast, atol=1e-6):
        return None
    effects = inverse @ np.sum([np.bincount(each, outcomes.shares, size) for each in ones], axis=0)
    leverages = np.zeros(len(outcomes.shares))
    for a, b in pairs:
        leverages += inverse[a, b]
    weights = (inverse @ contrast)[ones].sum(axis=0)
    return weights, outcomes.shares - effects[ones].sum(axis=0), leverages


def _deals_of(store: SeasonStore, ruleset: int, older: int, newer: int) -> dict[int, int]:
    """Find two bots' matches in the schedule, and return each one's deal by its number."""
    deals: dict[int, int] = {}
    for round in store.rounds():
        if round.ruleset == ruleset:
            is_either = (round.tables == older) | (round.tables == newer)
            if len(tables := np.flatnonzero(is_either) // round.tables.shape[1]):
                numbers = (round.first_match + tables).tolist()
                deals.update(zip(numbers, round.deals[tables].tolist(), strict=True))
    return deals


def _shares(ruleset: RulesetInfo, columns: MatchColumns) -> tuple[Floats, float | None]:
    """Return each side's result from 0 to 1 and, if those are scores, the width of their bounds."""
    if ruleset.rank_by == "wins":
        firsts = columns.places == 1
        return firsts / np.maximum(firsts.sum(axis=1, keepdims=True), 1), None
    bounds = Bounds.of(ruleset, columns.scores)
    scores = bounds.charge(columns.scores, columns.causes != 0)
    return (scores - bounds.low) / (bounds.width or 1), bounds.width


def _outcomes_in(
    columns: MatchColumns, shares: Floats, deals: dict[int, int], older: int, newer: int
) -> Outcomes:
    rows, seats = np.nonzero((columns.bots == older) | (columns.bots == newer))
    width, own = columns.bots.shape[1], columns.bots[rows, seats]
    others = rows[:, None], (seats[:, None] + np.arange(1, width)) % width
    outcomes = Outcomes(
        own == newer,
        seats,
        np.where(columns.bots[others] == own[:, None], _ITSELF, columns.bots[others]),
        np.array([deals[id] for id in columns.ids[rows].tolist()], np.int64),
        shares[rows, seats],
    )
    # A rival that has been suspended forfeits to any version, and so is not the rival that it was.
    return outcomes.where((columns.causes[others] != CAUSES.index(Cause.SUSPENSION)).all(axis=1))
