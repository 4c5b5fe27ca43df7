"""A visitor's match against bots, and the room that holds all such matches."""

import secrets
import threading
import time
from typing import Any

from croupier.engine.dice import Secret
from croupier.errors import InputError, describe_error
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names, narrate_opening
from croupier.replays.replay import Replay
from croupier.runner.single_match import SingleMatch
from croupier_tournament.web.play.browser_player import BrowserPlayer
from croupier_tournament.web.play.setup import MatchRequest
from croupier_tournament.web.viewer.page import outcome

MAX_TABLES = 64
LIFETIME_SECONDS = 2 * 60 * 60
IDLE_SECONDS = 10 * 60
"""A table that nobody has touched for so long gives way, if its place is needed."""


class OpenMatch:
    """One match. It is played in a thread of its own, so that a slow bot holds up nothing else."""

    def __init__(self, host: Host, order: MatchRequest) -> None:
        self.order = order
        self.secret = Secret.new(None)
        self.touched = time.monotonic()
        self.until = self.touched + LIFETIME_SECONDS
        self.replay: Replay | None = None
        """None until the match is over."""
        self._failure = ""
        self._host = host
        self._single = SingleMatch(
            order.ruleset, [None, *order.opponents], self.secret, MatchSettings()
        )
        heats = self._single.roll_for_seats()
        self._names = self._single.names
        _, *self.opening = narrate_opening("", self._names, heats)
        """How the roll-off went, and who sits where."""
        self._seat = self._single.bots.index(None)
        names = distinct_names(self._names)
        self.visitor = BrowserPlayer(host, order.ruleset, names, self._seat, self.until)
        self.thread = threading.Thread(target=self._run, name="table", daemon=True)

    def news(self, since: int) -> dict[str, Any]:
        """Tell the browser what the person's seat has seen, from frame `since` on."""
        # The last frames come before the end, so reading the end first cannot miss them.
        ending = outcome(self.replay) if self.replay else {"ending": self._failure}
        frames, turn, buttons = self.visitor.news
        table = {"names": distinct_names(self._names), "seat": self._seat}
        return ending | table | {"frames": frames[since:], "turn": turn, "buttons": buttons}

    def _run(self) -> None:
        try:
            replay = self._single.play(self.visitor).replay(self._names)
        except (Exception, SystemExit) as error:
            self._failure = f"The match could not be played: {describe_error(error)}"
            return
        if not replay.void:
            self._host.announce(replay)
        self.replay = replay


class TooManyMatchesError(InputError):
    """No more tables can be opened for now."""


class OpenMatches:
    """The open tables, each under a key that only its visitor knows. For one thread's use."""

    def __init__(self) -> None:
        self._matches: dict[str, OpenMatch] = {}
        self._threads: list[threading.Thread] = []

    def open(self, open_match: OpenMatch) -> str:
        """Start a match, and return its key."""
        self._make_room()
        key = secrets.token_hex(16)
        self._matches[key] = open_match
        self._threads.append(open_match.thread)
        open_match.thread.start()
        return key

    def find(self, key: str) -> OpenMatch | None:
        """Return a table, unless there never was one or its time is up."""
        open_match = self._matches.get(key)
        if open_match is None or open_match.until <= time.monotonic():
            return None
        open_match.touched = time.monotonic()
        return open_match

    def close(self, key: str) -> None:
        """Forget a table, and call off its match."""
        if open_match := self._matches.pop(key, None):
            open_match.visitor.walk_away()

    def _make_room(self) -> None:
        # A bot that is still thinking cannot be stopped, so closed tables count until they end.
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._matches) >= MAX_TABLES:
            idle_since = time.monotonic() - IDLE_SECONDS
            spare = {
                key: open_match.touched
                for key, open_match in self._matches.items()
                if open_match.touched <= idle_since or not open_match.thread.is_alive()
            }
            if spare:
                self.close(min(spare, key=spare.__getitem__))
        if len(self._matches) >= MAX_TABLES or len(self._threads) >= 2 * MAX_TABLES:
            raise TooManyMatchesError(
                f"All {MAX_TABLES} tables are taken. Try again in a few minutes."
            )
