"""The player that answers turns for a person at a browser."""

import time
from collections.abc import Sequence
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from croupier.engine.steps import unpack_steps
from croupier.engine.stepwise import StepwiseState
from croupier.errors import GameError, InputError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier_tournament.web.viewer.drawing import Offer, PositionRenderer
from croupier_tournament.web.viewer.frames import Frame, FrameBuilder


class BrowserState(NamedTuple):
    """Everything that the browser may be sent about a match in progress."""

    frames: Sequence[Frame] = ()
    turn: int = 0
    """How many turns the person has been given so far."""
    offer: Offer = Offer()
    """Empty unless the person has to choose."""


class BrowserPlayer:
    """A player that blocks the match's thread until the server's thread passes it an answer."""

    def __init__(
        self, host: Host, ruleset: Ruleset, names: Sequence[str], seat: int, deadline: float
    ) -> None:
        """`deadline` is the monotonic time at which the person is assumed to have left."""
        self.browser_state = BrowserState()
        """It is replaced and never mutated, so the server's thread can read it without a lock."""
        self._seat = seat
        self._deadline = deadline
        self._renderer = PositionRenderer(host, ruleset, names)
        self._frame_builder = FrameBuilder(names, seat)
        self._state = StepwiseState(ruleset)
        self._steps_read = 0
        self._answers: SimpleQueue[str | None] = SimpleQueue()

    def answer(self, turn: int, action: str) -> None:
        """Submit the person's action. The turn's number stops a double click from playing twice."""
        current = self.browser_state
        if turn != current.turn or not current.offer.buttons:
            raise InputError("That turn has been played already. Reload the page to catch up.")
        if not any(button["action"] == action for button in current.offer.buttons):
            raise InputError("That is not legal now.")
        self.browser_state = current._replace(offer=Offer())
        self._answers.put(action)

    def quit(self) -> None:
        """Abandon the match at the person's next turn, or at once if it is their turn now."""
        self._answers.put(None)

    def sit(self, match: Match, seat: int) -> Chooser:
        return partial(self._ask, match)

    def leave(self, match: Match, seat: int) -> None:
        if not match.void:
            self.browser_state = BrowserState(self._catch_up(match), self.browser_state.turn)

    def _ask(self, match: Match, turn: Turn) -> object:
        frames = self._catch_up(match)
        try:
            offer = self._renderer.offer(self._state.game, self._seat, turn.legal)
        except Exception as error:
            raise GameError(describe_error(error)) from error
        self.browser_state = BrowserState(frames, self.browser_state.turn + 1, offer)
        try:
            action = self._answers.get(timeout=max(self._deadline - time.monotonic(), 0))
        except Empty:
            action = None
        if action is None:
            match.abandon("the person left")
            return LATER
        return action

    def _catch_up(self, match: Match) -> list[Frame]:
        """Apply the steps taken since the last call, and return all of the frames so far."""
        new_steps, self._steps_read = match.steps[self._steps_read :], len(match.steps)
        state, builder = self._state, self._frame_builder
        try:
            for _ in state.follow(unpack_steps(new_steps, match.ruleset.actions)):
                if builder.catch_up(state):
                    parts = self._renderer.draw(builder.game_to_draw(state), self._seat)
                    builder.add(state, parts, match.faults.values())
        except Exception as error:
            raise GameError(describe_error(error)) from error
        return builder.frames.copy()
