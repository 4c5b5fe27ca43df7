"""The matches that people are playing against bots in their browsers."""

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
from croupier.runner.play import SingleMatch
from croupier_tournament.web.play.archive import Archive
from croupier_tournament.web.play.browser_player import BrowserPlayer
from croupier_tournament.web.play.setup import MatchRequest
from croupier_tournament.web.viewer.ending import describe_result

MAX_OPEN_MATCHES = 64
LIFETIME_SECONDS = 2 * 60 * 60
IDLE_SECONDS = 10 * 60
"""A match that has been idle for this long may be closed to make room for a new one."""


class OpenMatch:
    """One person's match against bots.

    It runs in its own thread, so that a slow bot does not delay the server or other matches.
    """

    def __init__(
        self, host: Host, match_request: MatchRequest, visitor: str, archive: Archive | None = None
    ) -> None:
        """`visitor` identifies the person's browser. A finished match is added to any `archive`."""
        self.visitor = visitor
        self._archive = archive
        self.match_request = match_request
        self.secret = Secret.new(None)
        self.touched = time.monotonic()
        self.deadline = self.touched + LIFETIME_SECONDS
        self.replay: Replay | None = None
        """None until the match is over."""
        self._failure = self._keeping = ""
        self._host = host
        self._single = SingleMatch(
            match_request.ruleset, [None, *match_request.opponents], self.secret, MatchSettings()
        )
        roll_off = self._single.roll_for_seats()
        self._names = self._single.names
        _, *self.opening = narrate_opening("", self._names, roll_off)
        """Lines that narrate the roll-off and say who has each seat."""
        self._seat = self._single.bots.index(None)
        names = distinct_names(self._names)
        self.player = BrowserPlayer(host, match_request.ruleset, names, self._seat, self.deadline)
        self.thread = threading.Thread(target=self._run, name="open match", daemon=True)

    def updates(self, since: int) -> dict[str, Any]:
        """Return the JSON for the browser: the frames from `since`, and any buttons or ending."""
        # Read the ending first. The match's thread sets it after the last frames, so an ending is
        # never sent without them.
        ending = describe_result(self.replay) if self.replay else {"ending": self._failure}
        frames, turn, offer = self.player.browser_state
        seating = {"names": distinct_names(self._names), "seat": self._seat}
        ending["keeping"] = self._keeping
        return ending | seating | offer._asdict() | {"frames": frames[since:], "turn": turn}

    def _run(self) -> None:
        try:
            match = self._single.play(self.player)
            replay = match.replay(self._names)
        except (Exception, SystemExit) as error:
            self._failure = f"The match could not be played: {describe_error(error)}"
            return
        if not replay.void:
            if self._archive:
                self._keeping = self._archive.add(self._single, match)
            self._host.notify_match_finished(replay)
        self.replay = replay


class TooManyMatchesError(InputError):
    """The server has as many open matches as it allows."""


class OpenMatches:
    """The open matches, each under a random key that only its player's browser knows.

    This class is not thread-safe.
    """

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
        """Return a match and mark it as in use, or None if the key is unknown or has expired."""
        open_match = self._matches.get(key)
        if open_match is None or open_match.deadline <= time.monotonic():
            return None
        open_match.touched = time.monotonic()
        return open_match

    def unfinished(self, visitor: str) -> dict[str, OpenMatch]:
        """Return a visitor's matches that are still being played, by key, latest first."""
        return {
            key: each
            for key, each in reversed(self._matches.items())
            if each.visitor == visitor and each.thread.is_alive()
        }

    def close(self, key: str) -> None:
        """Remove a match, and abandon it if it is still being played."""
        if open_match := self._matches.pop(key, None):
            open_match.player.quit()

    def _make_room(self) -> None:
        """If the server is full, close the least recently used match that is idle or finished.

        Raises TooManyMatchesError if there is still no room.
        """
        # A bot that is thinking cannot be stopped, so a closed match counts until its thread ends.
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._matches) >= MAX_OPEN_MATCHES:
            idle_since = time.monotonic() - IDLE_SECONDS
            closable = {
                key: open_match.touched
                for key, open_match in self._matches.items()
                if open_match.touched <= idle_since or not open_match.thread.is_alive()
            }
            if closable:
                self.close(min(closable, key=closable.__getitem__))
        if len(self._matches) >= MAX_OPEN_MATCHES or len(self._threads) >= 2 * MAX_OPEN_MATCHES:
            raise TooManyMatchesError(
                f"The server has {MAX_OPEN_MATCHES} matches open. Try again in a few minutes."
            )
