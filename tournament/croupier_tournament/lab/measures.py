"""Statistics of a ruleset's matches, with 95% confidence intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from croupier.engine.steps import Chose
from croupier.errors import InputError, describe_error
from croupier.match.loop import Match
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.result import side_win_shares
from croupier.rules.ruleset import RulesetInfo
from croupier.text import printable
from croupier_tournament.lab.intervals import Interval
from croupier_tournament.standings.ratings import Z95, Floats, wilson_interval
from croupier_tournament.standings.scores import Bounds, side_scores


class Measures:
    """Accumulates the wins, scores, ties and lengths of matches.

    It also counts, by kind, how often `new_actions` are played. These are the actions that the
    house rules add to the game.
    """

    def __init__(self, ruleset: RulesetInfo, new_actions: Collection[Action] = ()) -> None:
        self.wins: list[list[float]] = []
        """For each match, each side's share of the win."""
        self._ruleset = ruleset
        self._scores: list[tuple[list[float], list[bool]]] = []
        self._kinds: dict[str, str] = {action: action.kind for action in new_actions}
        self._steps: list[int] = []
        self._decisions: list[int] = []
        self._ties: list[bool] = []
        self._new_counts: list[Counter[str]] = []
        self._step_limit_reached = 0
        self._wins_by_role: defaultdict[str, list[float]] = defaultdict(list)

    @property
    def saw_new_actions(self) -> bool:
        """Whether any new action was chosen."""
        return any(self._new_counts)

    @property
    def scores(self) -> Floats:
        """For each match, each side's score. A fault scores the lowest."""
        scores, has_fault = map(np.array, zip(*self._scores, strict=True))
        return Bounds.of(self._ruleset, scores).charge(scores, has_fault)

    def add(self, match: Match, replay: Replay) -> None:
        """Count one match."""
        self.wins.append(side_win_shares(self._ruleset, replay.places))
        self._scores.append(side_scores(self._ruleset, replay))
        self._steps.append(len(replay.steps))
        self._decisions.append(match.decisions)
        self._ties.append(self._ruleset.by_side(replay.places).count(1) > 1)
        chosen = (step.action for step in replay.steps if isinstance(step, Chose))
        self._new_counts.append(
            Counter(self._kinds[each] for each in chosen if each in self._kinds)
        )
        self._step_limit_reached += bool(replay.stopped_at)
        wins = self._ruleset.by_seat(self.wins[-1])
        for role, seats in _seats_by_role(match).items():
            self._wins_by_role[role].append(sum(wins[seat] for seat in seats) / len(seats))

    def report(self) -> dict[str, Any]:
        """Return the statistics as JSON values. At least one match must have been added."""
        ruleset = self._ruleset
        by_seat = ruleset.by_seat([share("wins", wins) for wins in zip(*self.wins, strict=True)])
        scores: Sequence[dict[str, Any]] = ()
        if ruleset.rank_by == "score":
            scores = ruleset.by_seat([mean_score("mean", each) for each in self.scores.T.tolist()])
        return {
            "matches": len(self.wins),
            "wins_by_seat": [each["wins"] for each in by_seat],
            "wins_by_seat_intervals": [each["wins_interval"] for each in by_seat],
            "scores_by_seat": [each["mean"] for each in scores] or None,
            "scores_by_seat_intervals": [each["mean_interval"] for each in scores] or None,
            "roles": [
                {"role": role, "matches": len(wins), **share("wins", wins)}
                for role, wins in sorted(self._wins_by_role.items())
            ],
            **share("ties", self._ties),
            **mean("steps", self._steps),
            **mean("decisions", self._decisions),
            "step_limit_reached": self._step_limit_reached,
            "new_actions": [
                {"kind": kind, **mean("per_match", [counts[kind] for counts in self._new_counts])}
                for kind in dict.fromkeys(self._kinds.values())
            ],
        }


def _seats_by_role(match: Match) -> dict[str, list[int]]:
    seats = defaultdict(list)
    try:
        for seat in range(match.ruleset.seats):
            if (role := match.observations.game.role_name(seat)) is not None:
                seats[printable(str(role), 40)].append(seat)
    except Exception as error:
        why = describe_error(error)
        raise InputError(f"`role_name` of {match.ruleset} failed: {why}; fix its plugin") from error
    return seats


def share(name: str, scores: Sequence[float]) -> dict[str, Any]:
    """Return the mean of scores from 0 to 1, and its 95% Wilson interval, keyed by `name`."""
    return _named(name, scores, wilson_interval(sum(scores), len(scores)))


def mean(name: str, counts: Sequence[float], least: float = 0.0) -> dict[str, Any]:
    """Return the mean of counts, and its 95% normal-approximation interval, keyed by `name`."""
    if len(counts) < 2:
        return _named(name, counts, None)
    centre, half_width = np.mean(counts), Z95 * np.std(counts, ddof=1) / math.sqrt(len(counts))
    return _named(
        name, counts, (max(float(centre - half_width), least), float(centre + half_width))
    )


def mean_score(name: str, scores: Sequence[float]) -> dict[str, Any]:
    """Return the same as `mean`, for values that may be negative."""
    return mean(name, scores, least=-math.inf)


def _named(name: str, values: Sequence[float], interval: Interval | None) -> dict[str, Any]:
    return {name: float(np.mean(values)), f"{name}_interval": interval and list(interval)}
