"""Statistics of a ruleset's matches, with 95% confidence intervals."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from croupier.engine.steps import Chose
from croupier.match.loop import Match
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.result import win_shares
from croupier.rules.waits import Result
from croupier_tournament.lab.intervals import Interval
from croupier_tournament.standings.ratings import Z95, wilson_interval


class Measures:
    """Accumulates the wins, ties and lengths of matches.

    It also counts, by kind, how often `new_actions` are played. These are the actions that the
    house rules add to the game.
    """

    def __init__(self, new_actions: Collection[Action]) -> None:
        self.wins: list[list[float]] = []
        """For each match, each seat's share of the win."""
        self._kinds: dict[str, str] = {action: action.kind for action in new_actions}
        self._steps: list[int] = []
        self._decisions: list[int] = []
        self._ties: list[bool] = []
        self._new_counts: list[Counter[str]] = []
        self._step_limit_reached = 0

    @property
    def saw_new_actions(self) -> bool:
        """Whether any new action was chosen."""
        return any(self._new_counts)

    def add(self, match: Match, replay: Replay) -> None:
        """Count one match."""
        self.wins.append(win_shares(Result(replay.places)))
        self._steps.append(len(replay.steps))
        self._decisions.append(match.decisions)
        self._ties.append(replay.places.count(1) > 1)
        chosen = (step.action for step in replay.steps if isinstance(step, Chose))
        self._new_counts.append(
            Counter(self._kinds[each] for each in chosen if each in self._kinds)
        )
        self._step_limit_reached += bool(replay.stopped_at)

    def report(self) -> dict[str, Any]:
        """Return the statistics as JSON values. At least one match must have been added."""
        by_seat = [share("wins", wins) for wins in zip(*self.wins, strict=True)]
        return {
            "matches": len(self.wins),
            "wins_by_seat": [each["wins"] for each in by_seat],
            "wins_by_seat_intervals": [each["wins_interval"] for each in by_seat],
            **share("ties", self._ties),
            **mean("steps", self._steps),
            **mean("decisions", self._decisions),
            "step_limit_reached": self._step_limit_reached,
            "new_actions": [
                {"kind": kind, **mean("per_match", [counts[kind] for counts in self._new_counts])}
                for kind in dict.fromkeys(self._kinds.values())
            ],
        }


def share(name: str, scores: Sequence[float]) -> dict[str, Any]:
    """Return the mean of scores from 0 to 1, and its 95% Wilson interval, keyed by `name`."""
    return _named(name, scores, wilson_interval(sum(scores), len(scores)))


def mean(name: str, counts: Sequence[int]) -> dict[str, Any]:
    """Return the mean of counts, and its 95% normal-approximation interval, keyed by `name`."""
    if len(counts) < 2:
        return _named(name, counts, None)
    centre, half_width = np.mean(counts), Z95 * np.std(counts, ddof=1) / math.sqrt(len(counts))
    return _named(name, counts, (max(float(centre - half_width), 0.0), float(centre + half_width)))


def _named(name: str, values: Sequence[float], interval: Interval | None) -> dict[str, Any]:
    return {name: float(np.mean(values)), f"{name}_interval": interval and list(interval)}
