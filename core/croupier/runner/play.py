"""One match outside any league, for `croupier.play`, `croupier play` and the browser."""

import sys
from collections.abc import Sequence
from typing import Self

from croupier.bots.entrant import Entrant
from croupier.bots.lookup import BotArgument, find_bot
from croupier.engine.dice import Secret
from croupier.engine.roll_off import roll_off
from croupier.engine.steps import Rolled
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.terminal import TerminalPlayer
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.replays.verify import NOT_DETERMINISTIC, verify
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import OutputEcho
from croupier.runner.event_loop import notebook_safe
from croupier.runner.match_runner import MatchRunner
from croupier.runner.prepare import prepare_bots, require_ready, warn_of_seed

YOU = "you"
"""The name that gives a seat to a person."""


@notebook_safe
def play(
    ruleset: Ruleset | str,
    bots: Sequence[BotArgument],
    seed: str | int | None = None,
    *,
    host: Host | None = None,
) -> Replay:
    """Play one match, and return its Replay.

    `ruleset` comes from `Host.ruleset`, or is a game's id. `bots` has one entry for each seat, in
    seat order: a `choose` function, a class with a `choose` method, or anything that
    `croupier play` takes, such as `"hold-at:limit=20"`, `"ada.py"` or `"you"`. The same `seed`
    gives the same dice, and without one they are new. Pass a `host` to use its plugin files.

    >>> import croupier
    >>> def cautious(turn):
    ...     return "hold" if turn.view.turn_total >= 20 else "roll"
    >>> replay = croupier.play("pig", [cautious, "random"], seed=1)
    >>> replay.bots, replay.places
    (['cautious', 'random'], (1, 2))

    A bot that raises an exception or answers illegally loses, and `replay.faults` says why. A bot
    that cannot be found, built or started raises InputError.
    """
    if not isinstance(bots, Sequence) or isinstance(bots, str):
        raise InputError(
            '`bots` must be a list with a bot for each seat, like ["ada.py", "random"]'
        )
    host = host or Host()
    if isinstance(ruleset, str):
        ruleset = host.ruleset(ruleset, seats=len(bots))
    if len(bots) != ruleset.seats:
        raise InputError(f"{ruleset} needs a bot for each seat, and `bots` has {len(bots)}")
    seed = None if seed is None else str(seed)
    single = SingleMatch.prepare(host, ruleset, bots, seed, MatchSettings())
    match = single.play(TerminalPlayer(distinct_names(single.names), sys.stdout))
    replay = single.verified_replay(match)
    host.notify_match_finished(replay)
    return replay


class SingleMatch:
    """The seating, the dice and the settings of one match that has yet to be played."""

    def __init__(
        self,
        ruleset: Ruleset,
        bots: Sequence[Entrant | None],
        secret: Secret,
        settings: MatchSettings,
    ) -> None:
        """`bots` are prepared already, and are in seat order. None is a person's seat."""
        self.bots = bots
        self.secret = secret
        self._ruleset = ruleset
        self._settings = settings

    @classmethod
    def prepare(
        cls,
        host: Host,
        ruleset: Ruleset,
        given: Sequence[BotArgument],
        seed: str | None,
        settings: MatchSettings,
    ) -> Self:
        """Find and prepare the bots that a user named. InputError if one of them cannot play."""
        found = [None if str(each).casefold() == YOU else find_bot(host, each) for each in given]
        prepared = prepare_bots([bot for bot in found if bot], [ruleset], settings)
        ready = iter(require_ready(prepared, host, ruleset.game))
        warn_of_seed(seed, found)
        return cls(ruleset, [bot and next(ready) for bot in found], Secret.new(seed), settings)

    @property
    def names(self) -> list[str]:
        """The name of whoever is in each seat."""
        return [YOU if bot is None else bot.name for bot in self.bots]

    @property
    def identities(self) -> dict[int, tuple[str, str]]:
        """The name and the fingerprint of whoever is in each seat, by their id at the table."""
        fingerprints = [bot.fingerprint if bot else "" for bot in self.bots]
        return dict(enumerate(zip(self.names, fingerprints, strict=True), 1))

    def roll_for_seats(self) -> list[list[Rolled]]:
        """Reseat everyone by the game's roll-off, and return its rolls."""
        order, rolls = roll_off(self._ruleset, self.secret)
        self.bots = [self.bots[index] for index in order]
        return rolls

    def play(self, person: Player, number: int = 1) -> Match:
        """Play the match. `person` answers for any seat that has no bot."""
        players: dict[int, Entrant | Player] = {
            id: bot or person for id, bot in enumerate(self.bots, 1)
        }
        # The deal is always the first, so that a seed gives the same dice whatever the number.
        table = Table(number, 1, self._ruleset, tuple(players))
        with OutputEcho() as echo:
            return MatchRunner(players, self.secret, self._settings, echo.add).play_one(table)

    def verified_replay(self, match: Match) -> Replay:
        """Return the match's replay. Raise InputError if it does not pass verification."""
        replay = match.replay(self.names)
        if verify(replay, self._ruleset):
            raise InputError(f"{self._ruleset} {NOT_DETERMINISTIC}")
        return replay
