"""The conditions of play that are not part of any game."""

from dataclasses import dataclass

MIN_SECONDS, MAX_SECONDS = 0.01, 86_400
FAULTS_IN_A_ROW = 10
"""So many suspend a bot."""


@dataclass(frozen=True)
class Terms:
    """Limits and privacy, the same for every match of a league."""

    move_seconds: float = 1.0
    start_seconds: float = 30.0
    reconnect_seconds: float = 30.0
    turns_at_once: int = 512
    step_limit: int = 10_000
    anonymous: bool = False
    processes: int = 48
    """The most launched bots that are alive at once."""
