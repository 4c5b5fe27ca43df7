"""A ruleset as an OpenSpiel game."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
import pyspiel

from croupier.bridges.episode import find_payoff, result_of
from croupier.bridges.features import Features
from croupier.bridges.hidden_steps import may_hide_steps
from croupier.bridges.information import format_history
from croupier.engine.state import IllegalStepError, State, Taken
from croupier.engine.steps import Step
from croupier.errors import GameError
from croupier.lookahead.sampler import Sampler
from croupier.lookahead.worlds import Knowledge
from croupier.match.settings import MatchSettings
from croupier.rules.draw import Draw
from croupier.rules.odds import odds
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll, faces_of
from croupier.text import spaced

MAX_OUTCOMES = 1024
"""A roll with more outcomes than this is split over several chance nodes, a few dice at each."""

_Type = pyspiel.GameType


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """A ruleset as an OpenSpiel game. A player is a seat, and an action is a catalogue index."""

    def __init__(self, ruleset: Ruleset, payoff: str) -> None:
        self.ruleset = ruleset
        self.payoff = find_payoff(payoff)
        self._payoff_name = payoff
        self._has_secrets = may_hide_steps(ruleset)
        max_utility = 1.0 if self.payoff is find_payoff("win") else math.inf
        is_zero_sum = ruleset.seats > 1
        kind = _Type(
            short_name=f"croupier_{ruleset.game}",
            long_name=str(ruleset),
            dynamics=_Type.Dynamics.SEQUENTIAL,
            chance_mode=_Type.ChanceMode.EXPLICIT_STOCHASTIC,
            information=_Type.Information.IMPERFECT_INFORMATION
            if self._has_secrets
            else _Type.Information.PERFECT_INFORMATION,
            utility=_Type.Utility.ZERO_SUM if is_zero_sum else _Type.Utility.GENERAL_SUM,
            reward_model=_Type.RewardModel.TERMINAL,
            max_num_players=ruleset.seats,
            min_num_players=ruleset.seats,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=True,
            provides_observation_tensor=True,
        )
        sizes = pyspiel.GameInfo(
            num_distinct_actions=max(len(ruleset.actions), 1),
            max_chance_outcomes=MAX_OUTCOMES,
            num_players=ruleset.seats,
            min_utility=-max_utility,
            max_utility=max_utility,
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=MatchSettings.step_limit,
        )
        super().__init__(kind, sizes, {})

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel would pickle only a name, under which nothing is registered.
        return type(self), (self.ruleset, self._payoff_name), vars(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)

    @cached_property
    def features(self) -> Features:
        """The encoder of the observation tensor."""
        return Features.of(self.ruleset)

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def make_py_observer(
        self, kind: Any = None, params: object = None
    ) -> _HistoryObserver | _ViewObserver:
        if not isinstance(kind, pyspiel.IIGObservationType):
            return _ViewObserver(self.features)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("an observer needs `public_info` and SINGLE_PLAYER `private_info`")
        return _HistoryObserver() if kind.perfect_recall else _ViewObserver(self.features)


@dataclass
class _Progress:
    """A match's state, wrapped so that deep copies use the faster `State.copy`.

    OpenSpiel clones a Python state by deep-copying its attributes.
    """

    state: State
    rolled: Faces = ()
    """The faces rolled so far, when a roll is split over several chance nodes."""

    def __deepcopy__(self, memo: object) -> _Progress:
        return _Progress(self.state.copy(), self.rolled)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A match as an OpenSpiel state."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._progress = _Progress(State(game.ruleset))
        self._check_nothing_hidden(since=0)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel keeps the history in C++, where only applying the actions can restore it.
        return state_after, (self.get_game(), self.history())

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    @property
    def state(self) -> State:
        """The underlying Croupier State. Read it, but take steps only through OpenSpiel."""
        return self._progress.state

    def current_player(self) -> int:
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        wait = self.state.waiting
        return wait.seat if isinstance(wait, Choice) else int(pyspiel.PlayerId.CHANCE)

    def is_terminal(self) -> bool:
        return result_of(self.state) is not None

    def returns(self) -> list[float]:
        result = result_of(self.state)
        return self.get_game().payoff(result) if result else [0.0] * self.state.ruleset.seats

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(id, chance) for id, (_, chance) in enumerate(self._outcomes())]

    def resample_from_infostate(self, player: int, random: Callable[[], float]) -> SpielState:
        """Return a state that the player cannot tell from this one, as `turn.sample` does."""
        world = Sampler(Knowledge.of(self.state, player)).sample(Random(random()))
        sampled: SpielState = self.get_game().new_initial_state()
        for event in world.events:
            if isinstance(event, Taken) and event.number is not None:
                sampled._take(event.step)
        return sampled

    def _take(self, step: Step) -> None:
        """Apply the actions that make up one step."""
        if step.action:
            self.apply_action(self.state.ruleset.ids[step.action])
        left = Counter(step.faces)
        while left:
            outcomes = map(Counter, (faces for faces, _ in self._outcomes()))
            id, faces = next(each for each in enumerate(outcomes) if each[1] <= left)
            self.apply_action(id)
            left -= faces

    def _legal_actions(self, player: int) -> list[int]:
        assert isinstance(self.state.waiting, Choice)
        return sorted(self.state.ruleset.ids[action] for action in self.state.waiting.legal)

    def _apply_action(self, action: int) -> None:
        progress, wait = self._progress, self.state.waiting
        events = len(self.state.events)
        if not isinstance(wait, Roll):
            self.state.choose(self.state.ruleset.actions[action])
        else:
            progress.rolled += self._outcomes()[action][0]
            if len(progress.rolled) == wait.dice:
                self.state.roll(progress.rolled)
                progress.rolled = ()
        self._check_nothing_hidden(since=events)

    def _check_nothing_hidden(self, since: int) -> None:
        """Stop a game that has perfect information by its code, and yet hides a step."""
        for event in self.state.events[since:]:
            is_hidden = isinstance(event, Taken) and event.seen_by is not None
            if is_hidden and not self.get_game()._has_secrets:
                raise GameError(
                    f"{self.state.ruleset} hides a step, but was declared to have perfect"
                    " information; pass `seen_by=` by name in the game's code"
                )

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self.state.ruleset.actions[action].label
        return spaced(self._outcomes()[action][0]) if self.is_chance_node() else f"outcome {action}"

    def _outcomes(self) -> list[tuple[Faces, float]]:
        if not isinstance(wait := self.state.waiting, Roll):
            raise IllegalStepError(f"expected {self.state.expecting()}, not a roll")
        return _outcomes(wait, self._progress.rolled)

    def __str__(self) -> str:
        return spaced(self.history())


def state_after(game: SpielGame, actions: list[int]) -> SpielState:
    """Return the state that actions lead to. Users' pickles name this function."""
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def _outcomes(roll: Roll, so_far: Faces) -> list[tuple[Faces, float]]:
    """List one chance node's outcomes and probabilities, for one card or as many dice as fit."""
    if isinstance(roll, Draw):
        left = Counter(roll.sides) - Counter(so_far)
        return list(odds(1, list(left.elements())).items())
    dice, faces = roll.dice - len(so_far), len(set(faces_of(roll.sides)))
    while math.comb(dice + faces - 1, dice) > MAX_OUTCOMES:
        dice -= 1
    return list(odds(dice, roll.sides).items())


class _HistoryObserver:
    """The observer with perfect recall. A history has no fixed size, so it has no tensor."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Any] = {}

    def set_from(self, match: SpielState, player: int) -> None:
        pass

    def string_from(self, match: SpielState, player: int) -> str:
        return format_history(player, match.state.history(player))


class _ViewObserver:
    """The observer of a seat's current view, as a feature vector or as text."""

    def __init__(self, features: Features) -> None:
        self.tensor = np.zeros(len(features.names), np.float32)
        self.dict = {"observation": self.tensor}
        self._features = features

    def set_from(self, match: SpielState, player: int) -> None:
        self.tensor[:] = self._features.observe(match.state, player)

    def string_from(self, match: SpielState, player: int) -> str:
        names = [f"seat {seat}" for seat in range(match.state.ruleset.seats)]
        return match.state.text(player, names)
