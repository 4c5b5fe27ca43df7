"""One match outside any league."""

import asyncio
from collections.abc import Sequence

from croupier.bots.entrant import Entrant
from croupier.bots.lookup import find_bot
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.arena import open_arena
from croupier.match.loop import Match
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.terminal import YOU, TerminalPlayer
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.replays.verify import NOT_DETERMINISTIC, verify
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import OutputEcho
from croupier.runner.prepare import Readiness, make_ready
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import MatchRow


class Single:
    """A match whose bots have been found and started. None stands for the person."""

    def __init__(
        self, host: Host, ruleset: Ruleset, typed: Sequence[str], settings: MatchSettings
    ) -> None:
        self.bots = [None if text.casefold() == YOU else find_bot(host, text) for text in typed]
        self.names = [YOU if bot is None else bot.name for bot in self.bots]
        self._host = host
        self._ruleset = ruleset
        self._settings = settings
        make_ready(host, [bot for bot in self.bots if bot], ruleset, settings)

    def reseat(self, order: Sequence[int]) -> None:
        """Give each seat to the bot that has that index now."""
        self.bots = [self.bots[index] for index in order]
        self.names = [self.names[index] for index in order]

    def play(self, secret: Secret, store: Store | None) -> Replay:
        """Play the match, and keep it in `store` if there is one."""
        number = store.last_match() + 1 if store else 1
        # The deal is always the first, so that a seed means the same with a database or without.
        table = Table(number, 1, self._ruleset, tuple(range(1, len(self.bots) + 1)))
        match = asyncio.run(self._play(table, secret))
        replay = Replay.decode(match.packed(), number, self._ruleset, self.names)
        if verify(replay, self._ruleset):
            raise InputError(f"{self._ruleset} {NOT_DETERMINISTIC}")
        if store:
            self._keep(match, secret, store)
        self._host.announce(replay)
        return replay

    async def _play(self, table: Table, secret: Secret) -> Match:
        person = TerminalPlayer(distinct_names(self.names))
        players: dict[int, Entrant | Player] = {
            id: bot or person for id, bot in zip(table.bots, self.bots, strict=True)
        }
        with OutputEcho() as echo:
            async with open_arena(players, secret, self._settings, echo.add) as arena:
                [match] = [match async for match in arena.play([table])]
        return match

    def _keep(self, match: Match, secret: Secret, store: Store) -> None:
        with store.transaction():
            store.update_settings({"kind": "single", "closed": True})
            store.add_plugins(self._host.plugins)
            ids = [
                store.enter_bot(name, bot.fingerprint if bot else "", Readiness())
                for name, bot in zip(self.names, self.bots, strict=True)
            ]
            match.table = match.table._replace(bots=tuple(ids))
            store.add_matches([MatchRow.of(match, store.add_ruleset(self._ruleset, secret))])
