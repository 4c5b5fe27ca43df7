"""Match settings: the conditions of play that are not part of any game's rules."""

import math
from dataclasses import dataclass

from croupier.engine.position import DEFAULT_STEP_LIMIT
from croupier.errors import InputError

MIN_SECONDS, MAX_SECONDS = 0.01, 86_400


@dataclass(frozen=True)
class MatchSettings:
    """The time limits, other limits and anonymity that apply to every match of a league."""

    move_seconds: float = 1.0
    start_seconds: float = 30.0
    reconnect_seconds: float = 30.0
    turns_at_once: int = 512
    step_limit: int = DEFAULT_STEP_LIMIT
    anonymous: bool = False
    timeouts_a_pairing: int = 5
    """How many timeouts against one rival make a bot forfeit its later matches with that rival."""
    processes: int = 0
    """The most launched bots that may be running at once, or 0 to suit the machine."""


def settings_with_clock(move_seconds: float | None, *, no_clock: bool = False) -> MatchSettings:
    """Return the default settings, with the time limit that the command's options ask for."""
    if no_clock:
        if move_seconds is not None:
            raise InputError("--no-clock and --move-seconds conflict; drop one")
        return MatchSettings(move_seconds=math.inf, start_seconds=math.inf)
    if move_seconds is None:
        return MatchSettings()
    if not MIN_SECONDS <= move_seconds <= MAX_SECONDS:
        raise InputError(f"--move-seconds must be from {MIN_SECONDS} to {MAX_SECONDS:,}")
    return MatchSettings(move_seconds=move_seconds)
