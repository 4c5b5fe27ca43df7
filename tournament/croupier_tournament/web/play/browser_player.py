"""The player for a person at a browser."""

import time
from collections.abc import Sequence
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from croupier.engine.state import State
from croupier.engine.steps import unpack_steps
from croupier.errors import GameError, InputError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice
from croupier_tournament.web.viewer.drawing import Drawn, PositionRenderer
from croupier_tournament.web.viewer.frames import Frame, FrameBuilder


class BrowserState(NamedTuple):
    """All that the browser may be told of a match in play."""

    frames: Sequence[Frame] = ()
    turn: int = 0
    """How many times the person has been asked."""
    buttons: Sequence[Drawn] = ()
    """Empty unless the person has to choose."""


class BrowserPlayer:
    """Sits in the match's thread, and waits there for the answers that the server's thread gets."""

    def __init__(
        self, host: Host, ruleset: Ruleset, names: Sequence[str], seat: int, until: float
    ) -> None:
        """At `until`, on the monotonic clock, the person is taken to have left."""
        self.news = BrowserState()
        """Replaced whole, so that the server's thread needs no lock to read it."""
        self._seat = seat
        self._until = until
        self._renderer = PositionRenderer(host, ruleset.game, names)
        self._witness = FrameBuilder(names, seat)
        self._state = State(ruleset)
        self._mark = 0
        self._framed = -1
        self._answers: SimpleQueue[str | None] = SimpleQueue()

    def answer(self, turn: int, action: str) -> None:
        """Give the person's choice. The turn's number keeps a double click from playing twice."""
        news = self.news
        if turn != news.turn or not news.buttons:
            raise InputError("That turn has been played already. Reload the page to catch up.")
        if not any(button["action"] == action for button in news.buttons):
            raise InputError("That is not legal now.")
        self.news = news._replace(buttons=())
        self._answers.put(action)

    def walk_away(self) -> None:
        """End the match at the person's next turn, or at once if they are being asked."""
        self._answers.put(None)

    def sit(self, match: Match, seat: int) -> Chooser:
        return partial(self._ask, match)

    def leave(self, match: Match, seat: int) -> None:
        if not match.void:
            self.news = BrowserState(self._catch_up(match), self.news.turn)

    def _ask(self, match: Match, turn: Turn) -> object:
        frames = self._catch_up(match)
        buttons = self._renderer.buttons(self._state, self._seat, turn.legal)
        self.news = BrowserState(frames, self.news.turn + 1, buttons)
        try:
            action = self._answers.get(timeout=max(self._until - time.monotonic(), 0))
        except Empty:
            action = None
        if action is None:
            match.abandon("the person left")
            return LATER
        return action

    def _catch_up(self, match: Match) -> list[Frame]:
        fresh, self._mark = match.steps[self._mark :], len(match.steps)
        try:
            frames = [*self.news.frames, *self._frame(match)]
            for step in unpack_steps(fresh, match.ruleset.actions):
                self._state.apply(step)
                frames += self._frame(match)
        except Exception as error:
            raise GameError(describe_error(error)) from error
        return frames

    def _frame(self, match: Match) -> list[Frame]:
        """Make the frame for the latest step, unless there is one already or must be none."""
        wait, taken = self._state.waiting, self._state.steps_taken
        # A forced choice is no step. So if a secret choice began a frame, it would show as free.
        seen_by = wait.seen_by if isinstance(wait, Choice) and wait.seat != self._seat else None
        if taken == self._framed or not self._witness.sees(seen_by):
            return []
        faults = [fault for fault in match.faults.values() if self._framed < fault.step <= taken]
        self._framed = taken
        parts = self._renderer.draw(self._state, self._seat)
        return [self._witness.frame(self._state, parts, faults)]
