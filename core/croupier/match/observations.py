"""What each seat could see at any moment of a match, worked out only when someone asks."""

from collections.abc import Sequence
from typing import Any

from croupier.engine.state import State
from croupier.engine.steps import Step, unpack_steps
from croupier.errors import GameError, describe_error
from croupier.rules import views
from croupier.rules.game import Game
from croupier.rules.ruleset import Ruleset


class Observations:
    """The side of a match that turns read from. A moment's `mark` is the length of `steps` then.

    Any failure here is the game's, so it is raised as a GameError and never taken for the bot's.
    """

    ruleset: Ruleset
    steps: list[int]
    """In the form that `Replay.steps` describes in game.proto."""

    _game: Game
    _follower: State | None = None
    _followed = 0

    def view_at(self, seat: int, mark: int, as_message: bool = False) -> Any:
        """Build a seat's view as a Python bot gets it, or else as it travels."""
        try:
            game = self._game if mark == len(self.steps) else self.state_at(mark).game
            if type(view := game.view(seat)) is self.ruleset.typed_view:
                return view
            message = views.as_message(view)
            return message if as_message else views.for_python(message)
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]:
        try:
            game = self._game if mark == len(self.steps) else self.state_at(mark).game
            extras = game.extras(seat)
            return views.from_struct(views.to_struct(extras)) if extras else {}
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def history_at(self, seat: int, mark: int) -> list[Step]:
        return self.state_at(mark).history(seat)

    def text_at(self, seat: int, mark: int, names: Sequence[str]) -> str:
        """Describe the position to a person."""
        try:
            return self.state_at(mark).text(seat, names)
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def state_at(self, mark: int) -> State:
        """Play the steps again up to `mark`, noting who saw what. The loop is spared that work."""
        try:
            if self._follower is None or self._followed > mark:
                self._follower, self._followed = State(self.ruleset), 0
            for step in unpack_steps(self.steps[self._followed : mark], self.ruleset.actions):
                self._follower.apply(step)
        except Exception as error:
            self._follower = None
            raise GameError(f"the steps do not play again: {describe_error(error)}") from error
        self._followed = mark
        return self._follower
