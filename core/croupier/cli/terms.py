"""The options with which a command sets the clock."""

import math
from typing import Annotated

import typer

from croupier.errors import InputError
from croupier.terms import MAX_SECONDS, MIN_SECONDS, Terms

MoveSeconds = Annotated[
    float | None,
    typer.Option(
        metavar="N", help=f"The time for each decision. [default: {Terms.move_seconds:g}]"
    ),
]
NoClock = Annotated[bool, typer.Option("--no-clock", help="Wait for ever, as for a debugger.")]


def terms_for(move_seconds: float | None, *, no_clock: bool = False) -> Terms:
    """Return the usual terms with the clock that a user asked for."""
    if no_clock:
        if move_seconds is not None:
            raise InputError("--no-clock and --move-seconds conflict; drop one")
        return Terms(move_seconds=math.inf, start_seconds=math.inf)
    if move_seconds is None:
        return Terms()
    if not MIN_SECONDS <= move_seconds <= MAX_SECONDS:
        raise InputError(f"--move-seconds must be from {MIN_SECONDS} to {MAX_SECONDS:,}")
    return Terms(move_seconds=move_seconds)
