"""What each seat could see at any moment of a match, computed only when a player asks for it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from croupier.engine.faults import Fault
from croupier.engine.numbering import count_steps
from croupier.engine.state import State
from croupier.engine.steps import Step, unpack_steps
from croupier.errors import GameError, describe_error
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import Turn
from croupier.rules import views
from croupier.rules.game import Game
from croupier.rules.ruleset import Ruleset


class Observations:
    """Builds the views, extras and histories of one match. Its turns read from this object.

    A moment is identified by its `mark`, which is the length of the packed steps at that moment.
    The current view comes straight from the game. For a history or an earlier view, the steps are
    replayed through a State, so that the match loop never has to record who saw what.

    A failure here is the game's, so it is raised as a GameError and no bot is blamed for it.
    """

    game: Game
    """The game that the match loop is playing. The loop sets this before the first turn."""

    def __init__(self, table: Table, steps: Sequence[int], settings: MatchSettings) -> None:
        self._table = table
        self._steps = steps
        self._settings = settings
        self._replayed: State | None = None
        self._replayed_to = 0

    @property
    def number(self) -> int:
        return self._table.number

    @property
    def ruleset(self) -> Ruleset:
        return self._table.ruleset

    @property
    def aliases(self) -> Sequence[str]:
        """The name by which the other bots know each seat's bot. Empty in an anonymous league."""
        return () if self._settings.anonymous else _aliases(self._table.bots)

    @property
    def seconds(self) -> float:
        return self._settings.move_seconds

    def view_at(self, seat: int, mark: int) -> Any:
        """Build a seat's view in the form that a Python bot gets."""
        try:
            game = self.game if mark == len(self._steps) else self.state_at(mark).game
            if type(view := game.view(seat)) is self._table.ruleset.typed_view:
                return view
            return views.for_python(views.checked(view))
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]:
        """Build what house rules add to a seat's view."""
        try:
            game = self.game if mark == len(self._steps) else self.state_at(mark).game
            return views.normalised(extras) if (extras := game.extras(seat)) else {}
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def history_at(self, seat: int, mark: int) -> list[Step]:
        """List the steps so far, as a seat knows them."""
        return self.state_at(mark).history(seat)

    def own_fault(self, fault: Fault) -> Fault:
        """Return a fault as its seat is told of it, with that seat's number for the step."""
        if not fault.step:
            return fault
        try:
            earlier = unpack_steps(self._steps, self.ruleset.actions)[: fault.step - 1]
            events = State.after(self.ruleset, earlier).events
        except Exception as error:
            raise GameError(describe_error(error)) from error
        return fault._replace(step=count_steps(events, fault.seat) + 1)

    def for_protocol(self, seat: int, turn: Turn | None) -> tuple[Message, dict[str, Any]]:
        """Return the view as a protobuf message, and the extras, at `turn` or else at the end."""
        now = len(self._steps)
        try:
            game = (
                self.game if turn is None or turn._mark == now else self.state_at(turn._mark).game
            )
            extras = game.extras(seat)
            view: Any = game.view(seat)
            if type(view) is not self._table.ruleset.typed_view:
                view = views.as_message(view)
            return view, views.normalised(extras) if extras else {}
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def text_at(self, seat: int, mark: int, names: Sequence[str]) -> str:
        """Describe the position to the person in a seat."""
        try:
            return self.state_at(mark).text(seat, names)
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def state_at(self, mark: int) -> State:
        """Replay the steps up to `mark`, carrying on from the last call where that is possible."""
        try:
            if self._replayed is None or self._replayed_to > mark:
                self._replayed, self._replayed_to = State(self.ruleset), 0
            for step in unpack_steps(self._steps[self._replayed_to : mark], self.ruleset.actions):
                self._replayed.apply(step)
        except Exception as error:
            self._replayed = None
            raise GameError(
                f"the match's steps cannot be replayed: {describe_error(error)}"
            ) from error
        self._replayed_to = mark
        return self._replayed


@lru_cache(maxsize=4096)
def _aliases(bots: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(f"bot-{id}" for id in bots)
