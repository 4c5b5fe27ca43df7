"""The game tree of Liar's Dice with one die each.

The tree is built by playing the real game, so that it follows the house rules in force.
"""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

from croupier import Choice, InputError, Result, Roll, Ruleset, State

FACES = range(1, 7)
_MAX_LINES = 20_000
_MATCHES_CHECKED = 1000
_UNSUPPORTED = "the solver supports only house rules with one round, which the last bid decides"

Line: TypeAlias = tuple[str, ...]
"""A line of bidding: the labels of the actions so far, without any that were forced."""


class Tree(NamedTuple):
    """Every line of bidding, in breadth-first order, so that siblings are adjacent."""

    lines: list[Line]
    parents: list[int]
    """For each line, the index of its parent. The root is the empty line, whose parent is -1."""
    wins: dict[int, tuple[float, ...]]
    """By the index of each finished line, seat 0's share of the win for each of the 36 deals."""


def tree_of(ruleset: Ruleset) -> Tree:
    """Build the tree by breadth-first search.

    Raises InputError if the tree is too large, or if the house rules break the solver's
    assumptions.
    """
    if ruleset.seats != 2 or ruleset.options["dice"] != 1:
        raise InputError("Liar's Dice is solved only for two seats with `dice=1`")
    deals = [_dealt(ruleset, dice) for dice in product(FACES, FACES)]
    tree, states = Tree([()], [-1], {}), [deals[0]]
    settled: dict[tuple[int, Line], tuple[float, ...]] = {}
    for index, (line, state) in enumerate(zip(tree.lines, states, strict=True)):
        wait = state.waiting
        if isinstance(wait, Result):
            ending = len(line) % 2, line[-2:]
            if ending not in settled:
                settled[ending] = tuple(_win_share(deal, line) for deal in deals)
            tree.wins[index] = settled[ending]
            continue
        if not _is_public_choice(state, len(line) % 2) or len(states) > _MAX_LINES:
            raise InputError(_UNSUPPORTED)
        for action in _legal(state):
            tree.lines.append((*line, action))
            tree.parents.append(index)
            states.append(state.copy())
            states[-1].choose(action)
    _check_assumptions(tree, deals)
    return tree


def _dealt(ruleset: Ruleset, dice: Sequence[int]) -> State:
    """Return the state after each seat has rolled its one hidden die."""
    state = State(ruleset)
    for seat, face in enumerate(dice):
        wait = state.waiting
        if not isinstance(wait, Roll) or (wait.seat, wait.dice, wait.sides) != (seat, 1, 6):
            raise InputError(_UNSUPPORTED)
        if wait.seen_by is None or set(wait.seen_by) != {seat}:
            raise InputError(_UNSUPPORTED)
        state.roll([face])
    return state


def _is_public_choice(state: State, seat: int) -> bool:
    """Return whether the game awaits a public choice by `seat`."""
    wait = state.waiting
    if not isinstance(wait, Choice) or wait.seat != seat or wait.seen_by is not None:
        return False
    # The bot works out its line from the view's bids. Every choice so far must therefore be a bid,
    # and no cup may have been lifted.
    view = state.game.view(seat)
    return len(getattr(view, "bids", ())) == state.steps_taken - 2 and not getattr(view, "shown", 0)


def _legal(state: State) -> Sequence[str]:
    return state.waiting.legal if isinstance(state.waiting, Choice) else ()


def _win_share(deal: State, line: Line) -> float:
    """Play a line on a deal, and return seat 0's share of the win."""
    state = deal.copy()
    for action in line:
        if action not in _legal(state):
            raise InputError(_UNSUPPORTED)
        state.choose(action)
    if not isinstance(state.waiting, Result):
        raise InputError(_UNSUPPORTED)
    places = state.waiting.places
    return (places[0] == 1) / places.count(1)


def _check_assumptions(tree: Tree, deals: Sequence[State]) -> None:
    """Check by random sampling the two assumptions that `tree_of` makes.

    Every line must be legal whatever the dice. The result must depend only on the dice, the last
    two actions and who took them.
    """
    rng, endings = Random(0), list(tree.wins)
    for _ in range(_MATCHES_CHECKED):
        index, deal = rng.choice(endings), rng.randrange(len(deals))
        if _win_share(deals[deal], tree.lines[index]) != tree.wins[index][deal]:
            raise InputError(_UNSUPPORTED)
