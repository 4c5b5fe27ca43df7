"""Turn and Outcome, which a Python bot is given whether it runs in process or over gRPC."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol

from croupier.engine.faults import Fault
from croupier.engine.steps import Step
from croupier.rules.action import Action
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import Result
from croupier.text import printable


class TurnSource(Protocol):
    """Supplies the parts of a turn that are costly to build, when the bot asks for them.

    `mark` identifies a moment of the match. It is the length of the packed steps at that moment.
    """

    @property
    def number(self) -> int: ...

    @property
    def ruleset(self) -> RulesetInfo: ...

    @property
    def aliases(self) -> Sequence[str]: ...

    def view_at(self, seat: int, mark: int) -> Any: ...

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]: ...

    def history_at(self, seat: int, mark: int) -> list[Step]: ...


class Turn:
    """One decision that is put to a bot: the legal actions, and what its seat may know.

    Croupier passes a Turn to the bot's `choose` function, which returns one of `turn.legal`, or
    that action's label as a string. Any other answer is a fault, and loses the match. A bot is not
    asked when only one action is legal.

    >>> import croupier
    >>> def choose(turn):
    ...     if turn.view.turn_total >= 20:
    ...         return "hold"
    ...     return turn.rng.choice(turn.legal)
    >>> replay = croupier.play("pig", [choose, "random"], seed=1)
    >>> len(replay.faults)
    0
    """

    __slots__ = ("_mark", "_rng", "_source", "_view", "legal", "seat", "seed")

    seat: int
    """Your seat, counted from 0."""
    legal: tuple[Action, ...]
    """The actions that you may take. There are at least two."""
    seed: int
    """A random 32-bit number for this decision. The same deal gives the same seeds."""

    def __init__(
        self, source: TurnSource, mark: int, seat: int, legal: tuple[Action, ...], seed: int
    ) -> None:
        self._source = source
        self._mark = mark
        self._view: Any = None
        self._rng: Random | None = None
        self.seat = seat
        self.legal = legal
        self.seed = seed

    @property
    def view(self) -> Any:
        """What your seat may know of the position. `croupier games GAME` lists the fields."""
        if self._view is None:
            self._view = self._source.view_at(self.seat, self._mark)
        return self._view

    @property
    def extras(self) -> dict[str, Any]:
        """The values that house rules add to the view, by name. Empty if they add none."""
        return self._source.extras_at(self.seat, self._mark)

    @property
    def history(self) -> list[Step]:
        """The rolls and choices so far, oldest first, as your seat has seen them.

        Each step has `seat`, `dice`, `sides`, `faces` and `action`. `dice` is 0 for a choice, and
        faces or an action that are hidden from you are None. To read this, the bot must set
        `WANTS_HISTORY = True` in its file or its class.
        """
        return self._source.history_at(self.seat, self._mark)

    @property
    def rng(self) -> Random:
        """A `random.Random` seeded with `seed`.

        Use it in place of the `random` module, so that your bot's play can be reproduced.
        """
        if self._rng is None:
            self._rng = Random(self.seed)
        return self._rng

    @property
    def ruleset(self) -> RulesetInfo:
        """What is being played: its `game`, `rules`, `options`, `seats` and all `actions`."""
        return self._source.ruleset

    @property
    def match(self) -> int:
        """The match's number."""
        return self._source.number

    @property
    def aliases(self) -> tuple[str, ...]:
        """An alias for each seat's bot, which stays the same throughout a league.

        Use it to recognise an opponent in later matches. It is empty if the league is anonymous.
        """
        return tuple(self._source.aliases)

    def __reduce__(self) -> tuple[Any, ...]:
        # The source may hold the whole match, so a copy or a pickle gets only the seat's part.
        history: list[Step] | LookupError
        try:
            history = self.history
        except LookupError as error:
            history = LookupError(*error.args)
        source = _Snapshot(self.match, self.ruleset, self.aliases, self.view, self.extras, history)
        return Turn, (source, 0, self.seat, self.legal, self.seed), (None, {"_rng": self._rng})


class _Snapshot(NamedTuple):
    """A TurnSource that holds only what one seat knew at one moment."""

    number: int
    ruleset: RulesetInfo
    aliases: Sequence[str]
    view: Any
    extras: dict[str, Any]
    history: list[Step] | LookupError
    """The history, or the error for a bot that did not ask to be sent it."""

    def view_at(self, seat: int, mark: int) -> Any:
        return self.view

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]:
        return self.extras

    def history_at(self, seat: int, mark: int) -> list[Step]:
        if isinstance(self.history, LookupError):
            raise self.history
        return self.history.copy()


@dataclass(frozen=True)
class Outcome:
    """How a match ended, as one seat sees it.

    Croupier passes an Outcome to the bot's `finish` function or method, if it has one, after each
    match that is not void. `match`, `ruleset`, `seat` and `aliases` are as in a Turn, and `view`,
    `extras` and `history` describe the end of the match.

    >>> import croupier
    >>> class Cautious:
    ...     def choose(self, turn):
    ...         return "hold" if turn.view.turn_total >= 20 else "roll"
    ...
    ...     def finish(self, outcome):
    ...         print("won" if outcome.places[outcome.seat] == 1 else "lost")
    >>> replay = croupier.play("pig", [Cautious, "random"], seed=1)
    won
    """

    match: int
    ruleset: RulesetInfo
    seat: int
    aliases: tuple[str, ...]
    places: tuple[int, ...]
    """Each seat's place, where 1 is first. Seats that tie share a place."""
    scores: tuple[float, ...] | None
    """Each seat's score, or None if the game keeps no score."""
    fault: Fault | None
    """Your seat's fault, with its `step`, `cause` and `detail`, or None if it had none.

    `step` is numbered for your seat, as `croupier replay show --seat` numbers it.
    """
    view: Any
    extras: dict[str, Any]
    history: list[Step]
    """Empty unless the bot sets `WANTS_HISTORY = True`."""


def new_outcome(
    source: TurnSource,
    mark: int,
    seat: int,
    result: Result,
    fault: Fault | None,
    *,
    with_history: bool,
) -> Outcome:
    """Make the outcome of a match for one seat."""
    return Outcome(
        match=source.number,
        ruleset=source.ruleset,
        seat=seat,
        aliases=tuple(source.aliases),
        places=tuple(result.places),
        scores=None if result.scores is None else tuple(result.scores),
        fault=fault,
        view=source.view_at(seat, mark),
        extras=source.extras_at(seat, mark),
        history=source.history_at(seat, mark) if with_history else [],
    )


def choose_at_random(turn: Turn) -> Action:
    """Takes any legal action, each as likely as the rest."""
    return turn.legal[turn.seed % len(turn.legal)]


def as_label(answer: object) -> str:
    """Convert whatever a bot returned into short text that is safe to send and to store."""
    try:
        return printable(answer if isinstance(answer, str) else repr(answer), 100)
    except Exception:
        return f"<{type(answer).__name__}>"
