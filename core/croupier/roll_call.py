"""Finding out, before any match, which bots start and what they play."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from croupier.bots.entrant import Entrant, Launched, Output
from croupier.logs import get_logger
from croupier.terms import Terms


class Attendance(NamedTuple):
    """One bot's answer to the roll call."""

    games: tuple[str, ...] = ()
    """The games that it plays. Empty means all."""
    absence: str | None = None
    """Why it did not start, if it did not."""

    def plays(self, game: str) -> bool:
        """Tell whether the bot can be seated at a game."""
        return self.absence is None and (not self.games or game in self.games)


def call_roll(bots: Sequence[Entrant], terms: Terms, output: Output) -> list[Attendance]:
    """Start each launched bot, hear its hello, and stop it again."""
    heard = []
    if launched := [bot for bot in bots if isinstance(bot, Launched)]:
        from croupier.remote.launcher import try_starting  # gRPC is slow to import.

        heard = [
            Attendance(each) if isinstance(each, tuple) else Attendance(absence=each.detail)
            for each in asyncio.run(try_starting(launched, terms, output))
        ]
    return [heard.pop(0) if isinstance(bot, Launched) else Attendance(bot.games) for bot in bots]


def warn_of_seed(seed: str | None, bots: Sequence[Entrant | None]) -> None:
    """Warn if the dice come from a typed seed and a bot is not trusted."""
    if seed is not None and any(isinstance(bot, Launched) for bot in bots):
        get_logger().warning("a typed seed can be guessed; leave it out unless you trust every bot")
