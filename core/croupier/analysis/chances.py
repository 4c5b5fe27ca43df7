"""Finding a ruleset's value function (`Values`), and reading winning chances from it."""

import json
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from croupier.engine.position import Position
from croupier.engine.state import IllegalStepError, State
from croupier.engine.steps import Chose, Rolled
from croupier.errors import InputError, describe_error
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.result import win_shares
from croupier.rules.ruleset import Ruleset
from croupier.rules.scoring import RankBy
from croupier.rules.values import Values
from croupier.rules.waits import Choice, Faces, Result, Roll

_ADVICE = "`croupier learn` fits some for --values"


class NoValuesError(InputError):
    """No plugin provides a value function for this ruleset."""


class LearnedValues(Values):
    """Values that were fitted to matches. They are rough, and quickest for many positions at once.

    For a ruleset that is played for score, their "chances" are the seats' expected scores.
    """

    noise: float
    """The size below which a difference between two actions says little."""
    report: Mapping[str, Any]
    """What they were learned from and how well they did, as JSON."""

    @abstractmethod
    def estimates(self, positions: Sequence[Position]) -> Sequence[Sequence[float]]:
        """Return each seat's value in each of some positions."""

    def chances(self, game: Any, waiting: Roll | Choice) -> Sequence[float]:
        return self.estimates([Position(self.ruleset, game, waiting)])[0]


def predicts_scores(values: Values) -> bool:
    """Tell whether values give expected scores, and not chances of winning."""
    return isinstance(values, LearnedValues) and values.ruleset.rank_by == "score"


def final_values(rank_by: RankBy, result: Result) -> Sequence[float]:
    """Return what a result is worth to each seat: its share of the win, or its score."""
    if rank_by == "wins":
        return win_shares(result)
    return result.scores or [0.0] * len(result.places)


def find_values(host: Host, ruleset: Ruleset) -> Values:
    """Build a ruleset's Values, which may solve the game. Raise NoValuesError if it has none."""
    if learned := host.learned_values.get(ruleset.identity):
        return learned
    values = host.values(ruleset.game)
    if values is None:
        others = ", ".join(f"`{game}`" for game in host.names("value table")) or "no game"
        raise NoValuesError(
            f"`{ruleset.game}` has no values; there are values for {others}, and {_ADVICE}"
        )
    with reporting_value_errors(ruleset):
        try:
            return values(ruleset)
        except InputError as error:
            raise NoValuesError(f"{ruleset} has no values: {error}; {_ADVICE}") from error


@contextmanager
def reporting_value_errors(ruleset: Ruleset) -> Iterator[None]:
    """Turn any exception from a plugin's Values, or from its game, into a one-line InputError."""
    try:
        yield
    except InputError:
        raise
    except IllegalStepError as error:
        raise InputError(
            f"a replay does not follow the rules of {ruleset}: {error}; try `replay verify`"
        ) from error
    except Exception as error:
        raise InputError(
            f"the values of `{ruleset.game}` failed: {describe_error(error)}; fix their plugin"
        ) from error


def chances_at(values: Values, position: Position) -> Sequence[float]:
    """Return each seat's chance of winning. At the end of a match, that is its share of the win."""
    _, game, waiting = position
    if isinstance(waiting, Result):
        return final_values("score" if predicts_scores(values) else "wins", waiting)
    return checked_chances(values.chances(game, waiting), game.seats)


def chances_at_each(values: Values, positions: Iterable[Position]) -> Sequence[Sequence[float]]:
    """Do what `chances_at` does for several positions."""
    if isinstance(values, LearnedValues):
        return values.estimates(list(positions))
    return [chances_at(values, each) for each in positions]


def checked_chances(chances: Sequence[float], seats: int) -> Sequence[float]:
    """Return `chances`, or raise ValueError unless there is one finite number for each seat."""
    if len(chances) != seats or not math.isfinite(sum(chances)):
        raise ValueError(f"{list(chances)} is not a number for each of {seats} seats")
    return chances


def checked_step(position: Position, step: Rolled | Chose) -> Faces | str:
    """Return a recorded step's faces or action. Raise IllegalStepError if it does not fit here."""
    wait = position.waiting
    if isinstance(step, Rolled):
        if isinstance(wait, Roll) and (wait.seat, wait.dice) == (step.seat, len(step.faces)):
            return tuple(sorted(step.faces, reverse=True))
    elif isinstance(wait, Choice) and wait.seat == step.seat and step.action in wait.legal:
        return step.action
    raise IllegalStepError(f"seat {step.seat} took a step that the rules do not allow")


def steps_before_fault(replay: Replay) -> Sequence[Rolled | Chose]:
    """Return the steps before the first fault, or all of them if no seat faulted."""
    if not replay.faults:
        return replay.steps
    return replay.steps[: max(0, min(fault.step for fault in replay.faults) - 1)]


def winning_chances(host: Host, replay: Replay) -> list[tuple[float, ...]] | None:
    """List each seat's chance of winning at the start and after every step.

    The chances depend only on the position, and ignore faults. Return None if the match is void or
    its ruleset has no values for wins.
    """
    if replay.void or not (host.learned_values or host.values(replay.game)):
        return None
    recipe = [replay.game, list(replay.rules), dict(replay.options), replay.seats]
    values = _cached_values(host, json.dumps(recipe))
    if values is None or predicts_scores(values):
        return None
    with reporting_value_errors(values.ruleset):
        state = State(values.ruleset)
        chances = [chances_at(values, state.position)]
        for step in replay.steps:
            state.apply(step)
            chances.append(chances_at(values, state.position))
    return [tuple(map(float, each)) for each in chances]


@lru_cache(maxsize=8)
def _cached_values(host: Host, recipe: str) -> Values | None:
    try:
        return find_values(host, host.ruleset(*json.loads(recipe), recorded=True))
    except NoValuesError:
        return None
