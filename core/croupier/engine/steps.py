"""The steps of a match, and their encoding as a flat list of numbers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from croupier.rules.action import Action
from croupier.rules.waits import Faces


class Rolled(NamedTuple):
    """A roll in a replay, with nothing hidden."""

    seat: int
    faces: Faces


class Chose(NamedTuple):
    """A choice in a replay, with nothing hidden. `choices` is the number of legal actions."""

    seat: int
    action: str
    choices: int


class Step(NamedTuple):
    """A roll or a choice in a seat's history. Faces or an action hidden from the seat are None."""

    seat: int
    dice: int = 0
    """How many dice were rolled. 0 for a choice."""
    sides: int = 0
    faces: Faces | None = None
    action: Action | None = None


def pack_steps(steps: Iterable[Rolled | Chose], ids: Mapping[str, int]) -> list[int]:
    """Write steps in the form that `Replay.steps` describes in game.proto."""
    packed: list[int] = []
    for step in steps:
        if isinstance(step, Rolled):
            packed += (2 * step.seat, len(step.faces), *step.faces)
        else:
            packed += (2 * step.seat + 1, ids[step.action], step.choices)
    return packed


def unpack_steps(packed: Sequence[int], actions: Sequence[Action]) -> list[Rolled | Chose]:
    """Decode what `pack_steps` wrote. Damaged data may raise IndexError."""
    steps: list[Rolled | Chose] = []
    at = 0
    while at < len(packed):
        seat, is_choice = divmod(packed[at], 2)
        if is_choice:
            steps.append(Chose(seat, actions[packed[at + 1]], packed[at + 2]))
            at += 3
        else:
            start, at = at + 2, at + 2 + packed[at + 1]
            steps.append(Rolled(seat, tuple(packed[start:at])))
    return steps
