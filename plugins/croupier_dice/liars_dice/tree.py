"""Every line of bidding with one die each, read from the game itself."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

from croupier import Choice, InputError, Result, Roll, Ruleset, State

FACES = range(1, 7)
_MAX_LINES = 20_000
_MATCHES_CHECKED = 1000
_UNLIKE = "the solver follows only house rules that keep to one round, settled by the last bid"

Line: TypeAlias = tuple[str, ...]
"""The choices so far. A forced one is left out."""


class Tree(NamedTuple):
    """The lines, shortest first, with those that differ only in their last choice together."""

    lines: list[Line]
    parents: list[int]
    """For each line, the index of the one that it extends. The empty line comes first, with -1."""
    wins: dict[int, tuple[float, ...]]
    """For each finished line, seat 0's share of the win for each of the 36 deals."""


def tree_of(ruleset: Ruleset) -> Tree:
    """Walk the bidding. InputError if it is too large, or does not fit a Tree."""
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
                settled[ending] = tuple(_win(deal, line) for deal in deals)
            tree.wins[index] = settled[ending]
            continue
        if not _is_open_choice(state, len(line) % 2) or len(states) > _MAX_LINES:
            raise InputError(_UNLIKE)
        for action in _legal(state):
            tree.lines.append((*line, action))
            tree.parents.append(index)
            states.append(state.copy())
            states[-1].choose(action)
    _check(tree, deals)
    return tree


def _dealt(ruleset: Ruleset, dice: Sequence[int]) -> State:
    state = State(ruleset)
    for seat, face in enumerate(dice):
        wait = state.waiting
        if not isinstance(wait, Roll) or (wait.seat, wait.dice, wait.sides) != (seat, 1, 6):
            raise InputError(_UNLIKE)
        if wait.seen_by is None or set(wait.seen_by) != {seat}:
            raise InputError(_UNLIKE)
        state.roll([face])
    return state


def _is_open_choice(state: State, seat: int) -> bool:
    wait = state.waiting
    if not isinstance(wait, Choice) or wait.seat != seat or wait.seen_by is not None:
        return False
    # The bot finds its line from the view, so each choice must be a bid, and the cups stay down.
    view = state.game.view(seat)
    return len(getattr(view, "bids", ())) == state.steps_taken - 2 and not getattr(view, "shown", 0)


def _legal(state: State) -> Sequence[str]:
    return state.waiting.legal if isinstance(state.waiting, Choice) else ()


def _win(deal: State, line: Line) -> float:
    state = deal.copy()
    for action in line:
        if action not in _legal(state):
            raise InputError(_UNLIKE)
        state.choose(action)
    if not isinstance(state.waiting, Result):
        raise InputError(_UNLIKE)
    places = state.waiting.places
    return (places[0] == 1) / places.count(1)


def _check(tree: Tree, deals: Sequence[State]) -> None:
    """Make sure that the dice bar no line, and that earlier bids change no result."""
    rng, endings = Random(0), list(tree.wins)
    for _ in range(_MATCHES_CHECKED):
        index, deal = rng.choice(endings), rng.randrange(len(deals))
        if _win(deals[deal], tree.lines[index]) != tree.wins[index][deal]:
            raise InputError(_UNLIKE)
