"""The geometry of the chart of a team's rating over time."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from croupier_tournament.season.history import ratings_of
from croupier_tournament.store.history_queries import RatingPoint
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore

_ROUND_TO = 50
_WIDEST_MARGIN = 200
"""A first rating has a very wide interval, which is cut off here so that the rest is readable."""
_LEAST_SECONDS = 60
_LABEL_WIDTH = 10


class Spot(NamedTuple):
    """A rating and the ends of its interval, in percent from the left and from the top."""

    x: float
    y: float
    bottom: float
    top: float
    point: RatingPoint


class VersionMark(NamedTuple):
    """The time at which a version was handed in."""

    x: float
    version: int
    has_label: bool
    """False if the label would run into that of a later version."""


class RatingChart(NamedTuple):
    """One ruleset's chart: a line for each version, and the ranges of the axes."""

    lines: list[list[Spot]]
    marks: list[VersionMark]
    start: float
    end: float
    low: float
    high: float


def rating_charts(store: SeasonStore, team: Team) -> dict[int, RatingChart]:
    """Return a team's chart for each ruleset in which it has been rated, by the ruleset's id."""
    handed_in = {each.version: each.at for each in store.uploads(team.id) if each.version}
    points = sorted(ratings_of(store, team.id), key=attrgetter("ruleset", "version", "at"))
    return {
        ruleset: rating_chart(list(own), handed_in)
        for ruleset, own in groupby(points, attrgetter("ruleset"))
    }


def rating_chart(points: Sequence[RatingPoint], handed_in: Mapping[int, float]) -> RatingChart:
    """Lay out ratings that are in order of version and time, and the time of each version."""
    times = [*handed_in.values(), *(point.at for point in points)]
    start, end = min(times), max(times)
    end = max(end, start + _LEAST_SECONDS)
    low, high = _axis(points)

    def x(at: float) -> float:
        return round(100 * (at - start) / (end - start), 2)

    def y(rating: float) -> float:
        return round(100 * (high - min(max(rating, low), high)) / (high - low), 2)

    lines = [
        [Spot(x(each.at), y(each.rating), y(each.low), y(each.high), each) for each in own]
        for _, own in groupby(points, attrgetter("version"))
    ]
    marks, next_label = [], math.inf
    for at, version in sorted(((at, version) for version, at in handed_in.items()), reverse=True):
        marks.append(VersionMark(x(at), version, x(at) + _LABEL_WIDTH <= next_label))
        next_label = x(at) if marks[-1].has_label else next_label
    return RatingChart(lines, marks[::-1], start, end, low, high)


def _axis(points: Sequence[RatingPoint]) -> tuple[float, float]:
    """Return the ends of the vertical axis. Scores have no fixed scale, so they are not rounded."""
    if points[0].is_score:
        low, high = min(point.low for point in points), max(point.high for point in points)
        return low, high if high > low else low + max(abs(low), 1)
    least = min(max(point.low, point.rating - _WIDEST_MARGIN) for point in points)
    most = max(min(point.high, point.rating + _WIDEST_MARGIN) for point in points)
    return _ROUND_TO * math.floor(least / _ROUND_TO), _ROUND_TO * (math.floor(most / _ROUND_TO) + 1)
