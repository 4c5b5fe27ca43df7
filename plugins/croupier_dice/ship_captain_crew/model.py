"""One turn of Ship, Captain, Mate and Crew as a directed acyclic graph, for the solvers.

The graph is built by playing the real game, so that it follows house rules. It is then checked
against complete random matches.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, TypeAlias

from croupier import Choice, Faces, InputError, Result, Roll, Ruleset, State, odds, rank

_MAX_STAGES = 500
_STEPS_CHECKED = 10_000
_UNSUPPORTED = (
    "the solver supports only house rules under which every turn is alike and nothing is hidden"
)


class Stage(NamedTuple):
    """A position within a turn: one node of the graph."""

    rolls_left: int
    aside: Faces
    crew: Faces
    choosing: bool

    @classmethod
    def of(cls, position: Any, *, choosing: bool) -> "Stage":
        """Return the current stage of a game or of a view. Both have the same fields."""
        return cls(position.rolls_left, tuple(position.aside), tuple(position.crew), choosing)


Next: TypeAlias = Stage | int
"""Where a step leads: to another stage, or to the end of the turn with that many points."""


class Model(NamedTuple):
    """The graph of one turn.

    The stages are in reverse topological order: each comes after all those that it leads to, so the
    last is the start of the turn.
    """

    steps: Mapping[Stage, Mapping[Faces | str, Next]]
    """For each stage, where each possible roll or action leads."""
    chances: Mapping[Stage, Mapping[Next, float]]
    """For each stage that waits for a roll, the probability of each successor."""


@lru_cache(maxsize=16)
def model_of(ruleset: Ruleset) -> Model:
    """Build the graph by depth-first search of the first turn.

    Raises InputError if the graph is too large or has a cycle, if a step is hidden, or if later
    turns differ from the first.
    """
    steps: dict[Stage, dict[Faces | str, Next]] = {}
    chances: dict[Stage, dict[Next, float]] = {}
    entered: set[Stage] = set()

    def walk(state: State, stage: Stage) -> None:
        if stage in entered or len(entered) == _MAX_STAGES:
            raise InputError(_UNSUPPORTED)
        entered.add(stage)
        leads = {}
        for step in _possible_steps(state):
            leads[step] = following = _apply_step(after := state.copy(), step)
            if isinstance(following, Stage) and following not in steps:
                walk(after, following)
        steps[stage] = leads
        if isinstance(wait := state.waiting, Roll):
            chances[stage] = defaultdict(float)
            for faces, chance in odds(wait.dice, wait.sides).items():
                chances[stage][leads[faces]] += chance

    start = State(ruleset)
    walk(start, _stage(start))
    if not all(_checks_against_game(ruleset, steps)):
        raise InputError(_UNSUPPORTED)
    return Model(steps, chances)


def _stage(state: State) -> Stage:
    return Stage.of(state.game, choosing=isinstance(state.waiting, Choice))


def _possible_steps(state: State) -> list[Faces | str]:
    wait = state.waiting
    if isinstance(wait, Result) or wait.seen_by is not None:
        raise InputError(_UNSUPPORTED)
    return list(wait.legal if isinstance(wait, Choice) else odds(wait.dice, wait.sides))


def _apply_step(state: State, step: Faces | str) -> Next:
    """Apply a step to the state, and return the next stage, or the points if the turn ends."""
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


def _checks_against_game(
    ruleset: Ruleset, steps: Mapping[Stage, Mapping[Faces | str, Next]]
) -> Iterator[bool]:
    """Play random matches, and yield whether each check of the game against the graph passes."""
    rng, taken = Random(0), 0
    while taken < _STEPS_CHECKED:
        state = State(ruleset)
        game: Any = state.game
        totals = [0] * ruleset.seats
        for seat in list(range(ruleset.seats)) * game.rounds:
            at: Next = next(reversed(list(steps)))
            while isinstance(at, Stage):
                options = _possible_steps(state)
                yield (game.roller, game.totals, _stage(state)) == (seat, totals, at)
                yield options == list(steps[at]) and getattr(state.waiting, "seat", None) == seat
                yield Stage.of(game.view(seat), choosing=at.choosing) == at
                step, taken = rng.choice(options), taken + 1
                at = steps[at][step]
                yield _apply_step(state, step) == at
            totals[seat] += at
        yield isinstance(state.waiting, Result) and state.waiting.places == rank(totals)
