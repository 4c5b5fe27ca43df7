"""A State that stops at every step, and keeps all that the pages show of each."""

from collections.abc import Iterable, Iterator
from typing import TypeGuard

from croupier.engine.copying import copy_game, memo_without_audience
from croupier.engine.position import MAX_FORCED, catalogue_action
from croupier.engine.state import State
from croupier.engine.steps import Chose, Rolled, Step
from croupier.errors import GameError
from croupier.rules.game import Game
from croupier.rules.waits import Choice, Roll, Wait


class StepwiseState(State):
    """A State whose `waiting` can be a forced choice, which `choose` takes like any other."""

    _forced_in_a_row = 0
    spotlit: Game | None = None
    """A copy of the game as it was when the last step called `spotlight`, if that step did."""

    @property
    def forced_choice(self) -> Choice | None:
        """The next step, if it is a forced choice."""
        return self.waiting if _is_forced(self.waiting) else None

    def choose(self, label: str) -> None:
        if (forced := self.forced_choice) and label in forced.legal:
            action = catalogue_action(self.ruleset, label)
            self._log_choice(forced, action)
            self.waiting = self._advance(forced.then(action))
        else:
            super().choose(label)

    def follow(self, steps: Iterable[Rolled | Chose]) -> Iterator[None]:
        """Take recorded steps and the forced choices around them, and yield at every position."""
        yield from self._take_forced_choices()
        for step in steps:
            self.apply(step)
            yield from self._take_forced_choices()

    def on_spotlight(self) -> None:
        self.spotlit = copy_game(self.game, memo_without_audience(self.game))

    def _log_step(
        self, step: Step, wait: Roll | Choice, number: int | None, sentence: str = ""
    ) -> None:
        self.spotlit = None
        if step.action is not None:
            sentence = self.game.action_sentence(step.seat, step.action) or ""
        super()._log_step(step, wait, number, sentence)

    def _take_forced_choices(self) -> Iterator[None]:
        yield
        while forced := self.forced_choice:
            self.choose(forced.legal[0])
            yield

    def _advance(self, wait: Wait) -> Wait:
        if not _is_forced(wait):
            self._forced_in_a_row = 0
            return super()._advance(wait)
        self._forced_in_a_row += 1
        if self._forced_in_a_row > MAX_FORCED:
            raise GameError("the game makes forced choices without end")
        return wait


def _is_forced(wait: Wait) -> TypeGuard[Choice]:
    return isinstance(wait, Choice) and len(wait.legal) == 1
