"""An OpenSpiel game behind Croupier's interface."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from importlib import metadata
from typing import Any, NamedTuple, Self

from croupier import Action, Choice, Faces, Game, InputError, Result, Roll, Wait, option
from croupier_openspiel import chance
from croupier_openspiel.loading import load

_CHANCE, _NO_ACTION = -1, -1  # OpenSpiel's number for the chance player, and for no action.
_PLAYED_IN_PAIRS = ("bridge", "euchre", "spades", "tiny_bridge_4p")
# OpenSpiel lists these as having perfect information, although they deal a card face down.
_SECRET_AFTER_ALL = ("blackjack",)


def _installed_version() -> str:
    try:
        return metadata.version("open_spiel")
    except metadata.PackageNotFoundError:
        return ""


@cache
def _action(number: int) -> Action:
    return Action("action", number)


class _Words(NamedTuple):
    """OpenSpiel's words for an action, which are looked up only if the match is being narrated."""

    state: Any
    player: int
    action: int

    def __format__(self, spec: str) -> str:
        return " ".join(self.state.action_to_string(self.player, self.action).split())


class OpenSpiel(Game):
    """Play one of OpenSpiel's games, which the option `game` names.

    `action N` is OpenSpiel's action number N. The view has your `information_state` and your
    `observation`, as OpenSpiel writes them, and the `words` for each action that is legal for you.
    In a game with secrets, that is all that you are told: there is no history.

    Each seat's score is its return.
    """

    id = "openspiel"
    title = "OpenSpiel"
    seat_counts = range(1, 11)
    roll_off = 0
    game = option("tic_tac_toe", "The game's name and any parameters, like `go(board_size=9)`.")
    version = option(_installed_version(), "The version of OpenSpiel, which is only recorded.")

    def objection(self) -> str | None:
        try:
            load(self.game, self.seats)
        except InputError as error:
            return str(error)
        return None

    @property
    def _rules(self) -> Any:
        return load(self.game, self.seats)

    @cached_property
    def shows_history(self) -> bool:  # type: ignore[override]
        """OpenSpiel does not say who saw a step, so only a game with no secrets has a history."""
        kind = self._rules.get_type()
        has_secrets = kind.information == kind.Information.IMPERFECT_INFORMATION
        return not has_secrets and not any(name in self.game for name in _SECRET_AFTER_ALL)

    @property
    def rank_by(self) -> str:  # type: ignore[override]
        """Rank by wins only if one seat's gain is another's loss, and at most 1 is at stake."""
        rules, kind = self._rules, self._rules.get_type()
        is_opposed = kind.utility in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM)
        stake = max(-rules.min_utility(), rules.max_utility())
        return "wins" if is_opposed and stake <= 1 else "score"

    @property
    def score_range(self) -> tuple[float, float] | None:  # type: ignore[override]
        lowest, highest = self._rules.min_utility(), self._rules.max_utility()
        return (lowest, highest) if -math.inf < lowest < highest < math.inf else None

    @property
    def partnerships(self) -> Sequence[Sequence[int]]:  # type: ignore[override]
        return [(0, 2), (1, 3)] if self._rules.get_type().short_name in _PLAYED_IN_PAIRS else []

    def actions(self) -> Sequence[Action]:
        return [_action(number) for number in range(self._rules.num_distinct_actions())]

    def start(self) -> Wait:
        self.state = self._rules.new_initial_state()
        self.actor: int | None = None
        self.joint: tuple[int, ...] = ()  # The actions so far of a simultaneous move.
        self.outcomes: Sequence[int] = ()  # Those of the chance event that is being rolled.
        self.weights: chance.Weights = ()
        return self.proceed()

    def proceed(self) -> Wait:
        """Return whatever OpenSpiel's state is waiting for."""
        state, self.actor = self.state, None
        if state.is_terminal():
            return Result.by_score(state.returns())
        if state.is_chance_node():
            self.outcomes, probabilities = zip(*state.chance_outcomes(), strict=True)
            self.weights = chance.weights_of(probabilities)
            return self.roll()
        if state.is_simultaneous_node():
            return self.ask_jointly()
        seat = self.actor = state.current_player()
        legal = [*map(_action, state.legal_actions())]
        return Choice(seat, legal, self.chose, None if self.shows_history else (seat,))

    def roll(self) -> Wait:
        """Roll another die for the chance event, or apply its outcome if that is settled."""
        if (index := chance.outcome_of(self.weights)) is not None:
            return self.apply(_CHANCE, self.outcomes[index])
        sides = chance.sides_for(sum(self.weights))
        return Roll(0, 1, self.rolled, sides, None if self.shows_history else ())

    def rolled(self, faces: Faces) -> Wait:
        self.weights = chance.after_roll(self.weights, faces[0])
        return self.roll()

    def chose(self, action: Action) -> Wait:
        return self.apply(self.state.current_player(), action.args[0])

    def apply(self, player: int, action: int) -> Wait:
        self.narrate(player, action)
        self.state.apply_action(action)
        return self.proceed()

    def ask_jointly(self) -> Wait:
        """Ask the next seat for its part of a simultaneous move, or make the move."""
        if (seat := len(self.joint)) < self.seats:
            if legal := [*map(_action, self.state.legal_actions(seat))]:
                self.actor = seat
                return Choice(seat, legal, self.chose_jointly, (seat,), tag=seat)
            self.joint += (_NO_ACTION,)
            return self.ask_jointly()
        for seat, action in enumerate(self.joint):
            if self.shows_history and action != _NO_ACTION:
                self.reveal(seat)
                self.narrate(seat, action)
        self.state.apply_actions(self.joint)
        self.joint = ()
        return self.proceed()

    def chose_jointly(self, action: Action) -> Wait:
        self.joint += action.args
        return self.ask_jointly()

    def narrate(self, player: int, action: int) -> None:
        if self.shows_history:
            words = _Words(self.state, player, action)
            if player == _CHANCE:
                self.say(None, "Chance gave {}", words)
            else:
                self.say(player, "chose {}", words)

    def scores(self) -> Sequence[float]:
        lowest, highest = self.score_range or (-math.inf, math.inf)
        return [min(max(score, lowest), highest) for score in self.state.returns()]

    def view(self, seat: int | None) -> dict[str, Any]:
        state, kind = self.state, self._rules.get_type()
        information = observation = ""
        if seat is not None and kind.provides_information_state_string:
            information = state.information_state_string(seat)
        if seat is not None and kind.provides_observation_string:
            observation = state.observation_string(seat)
        elif self.shows_history or (seat is None and state.is_terminal()):
            observation = str(state)
        words = {str(number): words for number, words in self.words(seat).items()}
        return {"information_state": information, "observation": observation, "words": words}

    def words(self, seat: int | None) -> dict[int, str]:
        """Return the words for each legal action of a seat, if it has to choose now."""
        if seat is None or seat != self.actor:
            return {}
        return {n: self.state.action_to_string(seat, n) for n in self.state.legal_actions(seat)}

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        view = self.view(seat)
        lines = [(view["observation"] or view["information_state"]).rstrip()]
        if words := self.words(seat):
            lines.append("; ".join(f"{_action(number)}: {each}" for number, each in words.items()))
        return "\n".join(lines)

    def action_sentence(self, seat: int, action: Action) -> str:
        return f"chose {_Words(self.state, seat, action.args[0])}"

    def shorthand(self, typed: str) -> str | None:
        words = self.words(self.actor).items()
        meant = [number for number, each in words if each.casefold().split() == typed.split()]
        return _action(meant[0]) if len(meant) == 1 else None

    def __deepcopy__(self, memo: object) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), state=self.state.clone())
        return twin
