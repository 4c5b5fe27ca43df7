"""Information states: all that a seat has seen, as a string that a tabular policy can look up."""

from collections.abc import Iterable

from croupier.engine.steps import Step
from croupier.match.turn import Turn
from croupier.text import spaced


def information_state(turn: Turn) -> str:
    """Return the information state string that `openspiel_game` gives for this turn's position.

    A bot uses it to look up a tabular policy that was trained in OpenSpiel. It looks like
    `seat 1; 0 rolls 1d6 ?; 1 rolls 1d6 4; 0 bid 1 3`, where `?` is hidden from the seat. It is made
    from `turn.history`, so the bot must set `WANTS_HISTORY = True`.
    """
    return format_history(turn.seat, turn.history)


def format_history(seat: int, history: Iterable[Step]) -> str:
    """Format a seat's history as its information state string."""
    return "; ".join([f"seat {seat}", *map(_format_step, history)])


def _format_step(step: Step) -> str:
    if step.dice:
        return f"{step.seat} rolls {step.dice}d{step.sides} {spaced(step.faces or '?')}"
    return f"{step.seat} {step.action or '?'}"
