"""All that a seat has seen, as one string that a tabular policy can look up."""

from collections.abc import Iterable

from croupier.engine.steps import Step
from croupier.match.turn import Turn
from croupier.text import spaced


def information_state(turn: Turn) -> str:
    """Return the string that the OpenSpiel game has for this decision.

    The bot must set `WANTS_HISTORY = True`.
    """
    return recall(turn.seat, turn.history)


def recall(seat: int, history: Iterable[Step]) -> str:
    """Write a seat's history: `seat 1; 0 rolls 1d6 ?; 1 rolls 1d6 4; 0 bid 1 3`."""
    return "; ".join([f"seat {seat}", *map(_told, history)])


def _told(step: Step) -> str:
    if step.dice:
        return f"{step.seat} rolls {step.dice}d{step.sides} {spaced(step.faces or '?')}"
    return f"{step.seat} {step.action or '?'}"
