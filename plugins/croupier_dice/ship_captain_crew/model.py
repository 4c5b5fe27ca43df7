"""One turn as a graph, read from the game itself and checked against whole matches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, TypeAlias

from croupier import Choice, Faces, InputError, Result, Roll, Ruleset, State, odds, rank

_MAX_STAGES = 500
_STEPS_CHECKED = 10_000
_UNLIKE = "the solver follows only house rules under which every turn is alike and in the open"


class Stage(NamedTuple):
    """A moment of a turn."""

    rolls_left: int
    aside: Faces
    crew: Faces
    choosing: bool

    @classmethod
    def of(cls, shown: Any, *, choosing: bool) -> "Stage":
        """Read the game, or a view of it."""
        return cls(shown.rolls_left, tuple(shown.aside), tuple(shown.crew), choosing)


Next: TypeAlias = Stage | int
"""Where a step leads: to another stage, or to the end of the turn with that many points."""


class Model(NamedTuple):
    """Each stage comes after all that it leads to, so the last is the start of the turn."""

    steps: Mapping[Stage, Mapping[Faces | str, Next]]
    chances: Mapping[Stage, Mapping[Next, float]]
    """For each stage that waits for a roll, the chance of each place that it leads to."""


@lru_cache(maxsize=16)
def model_of(ruleset: Ruleset) -> Model:
    """Walk the first turn. InputError if the other turns are not like it."""
    steps: dict[Stage, dict[Faces | str, Next]] = {}
    chances: dict[Stage, dict[Next, float]] = {}
    entered: set[Stage] = set()

    def walk(state: State, stage: Stage) -> None:
        if stage in entered or len(entered) == _MAX_STAGES:
            raise InputError(_UNLIKE)
        entered.add(stage)
        leads = {}
        for step in _options(state):
            leads[step] = following = _take(after := state.copy(), step)
            if isinstance(following, Stage) and following not in steps:
                walk(after, following)
        steps[stage] = leads
        if isinstance(wait := state.waiting, Roll):
            chances[stage] = defaultdict(float)
            for faces, chance in odds(wait.dice, wait.sides).items():
                chances[stage][leads[faces]] += chance

    start = State(ruleset)
    walk(start, _stage(start))
    if not all(_agreements(ruleset, steps)):
        raise InputError(_UNLIKE)
    return Model(steps, chances)


def _stage(state: State) -> Stage:
    return Stage.of(state.game, choosing=isinstance(state.waiting, Choice))


def _options(state: State) -> list[Faces | str]:
    wait = state.waiting
    if isinstance(wait, Result) or wait.seen_by is not None:
        raise InputError(_UNLIKE)
    return list(wait.legal if isinstance(wait, Choice) else odds(wait.dice, wait.sides))


def _take(state: State, step: Faces | str) -> Next:
    game: Any = state.game
    seat, before = game.roller, game.totals[game.roller]
    if isinstance(step, str):
        state.choose(step)
    else:
        state.roll(step)
    if game.roller == seat and not isinstance(state.waiting, Result):
        return _stage(state)
    points: int = game.totals[seat] - before
    return points


def _agreements(
    ruleset: Ruleset, steps: Mapping[Stage, Mapping[Faces | str, Next]]
) -> Iterator[bool]:
    """Play the real game at random, and say at each point whether it is as the model has it."""
    rng, taken = Random(0), 0
    while taken < _STEPS_CHECKED:
        state = State(ruleset)
        game: Any = state.game
        totals = [0] * ruleset.seats
        for seat in list(range(ruleset.seats)) * game.rounds:
            at: Next = next(reversed(list(steps)))
            while isinstance(at, Stage):
                options = _options(state)
                yield (game.roller, game.totals, _stage(state)) == (seat, totals, at)
                yield options == list(steps[at]) and getattr(state.waiting, "seat", None) == seat
                yield Stage.of(game.view(seat), choosing=at.choosing) == at
                step, taken = rng.choice(options), taken + 1
                at = steps[at][step]
                yield _take(state, step) == at
            totals[seat] += at
        yield isinstance(state.waiting, Result) and state.waiting.places == rank(totals)
