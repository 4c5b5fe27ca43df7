"""Turning an answer that is not a legal action into a fault."""

from typing import NamedTuple

from croupier.engine.faults import Cause, Fault
from croupier.match.turn import Turn, as_label
from croupier.rules.action import list_actions
from croupier.text import printable


class Failure(NamedTuple):
    """What a match gets in place of an answer when the bot crashed, timed out or disconnected."""

    cause: Cause
    detail: str


def fault_for(turn: Turn, step: int, answer: object) -> Fault:
    """Return the fault of a bot whose answer is a Failure, or is not among the legal actions."""
    if isinstance(answer, Failure):
        return Fault(turn.seat, step, *answer)
    detail = f"answered `{as_label(answer)}`, which is not legal; it had {list_actions(turn.legal)}"
    return Fault(turn.seat, step, Cause.ILLEGAL, printable(detail, 300))
