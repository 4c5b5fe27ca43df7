"""Plays the matches of an experiment in batches, launching the bots afresh for each batch."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from croupier.bots.entrant import Entrant
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.replays.verify import NOT_DETERMINISTIC, verify
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.lab.faults import FaultLog

Seating: TypeAlias = tuple[int, tuple[int, ...]]
"""A deal's number, and the bot in each seat as an index into `Experiment.bots`."""


class FailedGameError(InputError):
    """The game's own code failed, so trying a different bot would not help."""


class Experiment:
    """A numbered sequence of matches of one ruleset among a fixed list of bots.

    The first match is verified, to catch a game that is not deterministic.
    """

    def __init__(
        self,
        host: Host,
        ruleset: Ruleset,
        bots: Sequence[Entrant],
        secret: Secret,
        settings: MatchSettings,
    ) -> None:
        self.host = host
        self.ruleset = ruleset
        self.bots = bots
        self.secret = secret
        self.faults = FaultLog([bot.name for bot in bots])
        self.last_match = 0
        self._settings = settings
        self._is_verified = False

    def play(self, seatings: Iterable[Seating], on_match: Callable[[Match, Replay], None]) -> None:
        """Play one match for each seating, and pass each match and its replay to `on_match`.

        Launched bots are started for this call and ended before it returns. Raises FaultyBotError
        if a bot faults too often, and FailedGameError if the game's code fails.
        """
        tables = (
            Table(number, deal, self.ruleset, bots)
            for number, (deal, bots) in enumerate(seatings, self.last_match + 1)
        )

        def finish(match: Match) -> None:
            replay = self._checked_replay(match)
            self.last_match = match.number
            on_match(match, replay)
            self.faults.note(match.number, match.table.bots, replay.faults)

        MatchRunner(dict(enumerate(self.bots)), self.secret, self._settings).play(tables, finish)

    def _checked_replay(self, match: Match) -> Replay:
        # Leaving a void match out could bias the result, as the bots' play may be what voids it.
        if match.void:
            raise FailedGameError(f"{self.ruleset} failed in a match: {match.void}; fix its plugin")
        replay = match.replay([self.bots[bot].name for bot in match.table.bots])
        if not self._is_verified and verify(replay, self.ruleset, self.secret):
            raise FailedGameError(f"{self.ruleset} {NOT_DETERMINISTIC}")
        self._is_verified = True
        return replay
