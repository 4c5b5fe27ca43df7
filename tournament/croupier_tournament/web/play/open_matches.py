"""A visitor's match against bots, and the room that holds all such matches."""

import asyncio
import secrets
import threading
import time
from typing import Any

from croupier.bots.entrant import Entrant
from croupier.engine.dice import Secret
from croupier.engine.roll_off import roll_off
from croupier.errors import InputError, describe
from croupier.match.arena import open_arena
from croupier.match.loop import Match
from croupier.match.player import Player
from croupier.match.settings import Terms
from croupier.match.table import Table
from croupier.players.terminal import YOU
from croupier.plugins.host import Host
from croupier.replays.narration import distinct, opening
from croupier.replays.replay import Replay
from croupier.runner.bot_output import discard
from croupier_tournament.web.play.browser_player import Visitor
from croupier_tournament.web.play.setup import Order
from croupier_tournament.web.viewer.page import outcome

MAX_TABLES = 64
LIFETIME_SECONDS = 2 * 60 * 60
IDLE_SECONDS = 10 * 60
"""A table that nobody has touched for so long gives way, if its place is needed."""


class Sitting:
    """One match. It is played in a thread of its own, so that a slow bot holds up nothing else."""

    def __init__(self, host: Host, order: Order) -> None:
        self.order = order
        self.secret = Secret.new(None)
        self.touched = time.monotonic()
        self.until = self.touched + LIFETIME_SECONDS
        self.replay: Replay | None = None
        """None until the match is over."""
        self._failure = ""
        self._host = host
        entered, seating = [None, *order.opponents], roll_off(order.ruleset, self.secret)
        self._bots = [entered[index] for index in seating.order]
        self._names = [YOU if bot is None else bot.name for bot in self._bots]
        _, *self.opening = opening("", self._names, seating.heats)
        """How the roll-off went, and who sits where."""
        self._seat = self._bots.index(None)
        self.visitor = Visitor(host, order.ruleset, distinct(self._names), self._seat, self.until)
        self.thread = threading.Thread(target=self._run, name="table", daemon=True)

    def news(self, since: int) -> dict[str, Any]:
        """Tell the browser what the person's seat has seen, from frame `since` on."""
        # The last frames come before the end, so reading the end first cannot miss them.
        ending = outcome(self.replay) if self.replay else {"ending": self._failure}
        frames, turn, buttons = self.visitor.news
        table = {"names": distinct(self._names), "seat": self._seat}
        return ending | table | {"frames": frames[since:], "turn": turn, "buttons": buttons}

    def _run(self) -> None:
        try:
            stored = asyncio.run(self._play()).packed()
            replay = Replay.decode(stored, 1, self.order.ruleset, self._names)
        except (Exception, SystemExit) as error:
            self._failure = f"The match could not be played: {describe(error)}"
            return
        if not replay.void:
            self._host.announce(replay)
        self.replay = replay

    async def _play(self) -> Match:
        players: dict[int, Entrant | Player] = {
            id: bot or self.visitor for id, bot in enumerate(self._bots, 1)
        }
        table = Table(1, 1, self.order.ruleset, tuple(players))
        async with open_arena(players, self.secret, Terms(), discard) as arena:
            [match] = [match async for match in arena.play([table])]
        return match


class RoomFullError(InputError):
    """No more tables can be opened for now."""


class Room:
    """The open tables, each under a key that only its visitor knows. For one thread's use."""

    def __init__(self) -> None:
        self._sittings: dict[str, Sitting] = {}
        self._threads: list[threading.Thread] = []

    def open(self, sitting: Sitting) -> str:
        """Start a match, and return its key."""
        self._make_room()
        key = secrets.token_hex(16)
        self._sittings[key] = sitting
        self._threads.append(sitting.thread)
        sitting.thread.start()
        return key

    def find(self, key: str) -> Sitting | None:
        """Return a table, unless there never was one or its time is up."""
        sitting = self._sittings.get(key)
        if sitting is None or sitting.until <= time.monotonic():
            return None
        sitting.touched = time.monotonic()
        return sitting

    def close(self, key: str) -> None:
        """Forget a table, and call off its match."""
        if sitting := self._sittings.pop(key, None):
            sitting.visitor.walk_away()

    def _make_room(self) -> None:
        # A bot that is still thinking cannot be stopped, so closed tables count until they end.
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._sittings) >= MAX_TABLES:
            idle_since = time.monotonic() - IDLE_SECONDS
            spare = {
                key: sitting.touched
                for key, sitting in self._sittings.items()
                if sitting.touched <= idle_since or not sitting.thread.is_alive()
            }
            if spare:
                self.close(min(spare, key=spare.__getitem__))
        if len(self._sittings) >= MAX_TABLES or len(self._threads) >= 2 * MAX_TABLES:
            raise RoomFullError(f"All {MAX_TABLES} tables are taken. Try again in a few minutes.")
