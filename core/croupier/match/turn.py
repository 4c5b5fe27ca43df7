"""What a Python bot is given, the same in process and over gRPC."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from croupier.engine.faults import Fault
from croupier.engine.steps import Step
from croupier.rules.action import Action
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import Result
from croupier.text import printable


class TurnSource(Protocol):
    """Where a turn gets the things that are costly to make. `mark` says which moment is meant."""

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
    """A decision to make. Return one of `legal`, or its label."""

    __slots__ = ("_mark", "_rng", "_source", "_view", "legal", "seat", "seed")

    seat: int
    """Your seat, counted from 0."""
    legal: tuple[Action, ...]
    """The actions that you may take. There are at least two."""
    seed: int
    """32 random bits for this decision, the same whenever the match is played."""

    _source: TurnSource
    _mark: int
    _view: Any
    _rng: Random | None

    @property
    def view(self) -> Any:
        """What your seat may know. `croupier games GAME` lists its fields."""
        if self._view is None:
            self._view = self._source.view_at(self.seat, self._mark)
        return self._view

    @property
    def extras(self) -> dict[str, Any]:
        """What house rules add to the view."""
        return self._source.extras_at(self.seat, self._mark)

    @property
    def history(self) -> list[Step]:
        """The match so far as you know it. The bot must set `WANTS_HISTORY = True`."""
        return self._source.history_at(self.seat, self._mark)

    @property
    def rng(self) -> Random:
        """A generator seeded with `seed`. Use it in place of the `random` module."""
        if self._rng is None:
            self._rng = Random(self.seed)
        return self._rng

    @property
    def ruleset(self) -> RulesetInfo:
        """The game, house rules, options, seat count and catalogue."""
        return self._source.ruleset

    @property
    def match(self) -> int:
        """The match's number."""
        return self._source.number

    @property
    def aliases(self) -> tuple[str, ...]:
        """A name for each seat's bot that lasts the league. Empty if the league is anonymous."""
        return tuple(self._source.aliases)


def new_turn(
    source: TurnSource, mark: int, seat: int, legal: tuple[Action, ...], seed: int
) -> Turn:
    """Make a turn. Python calls a plain function more cheaply than an `__init__`."""
    turn = Turn()
    turn._source = source
    turn._mark = mark
    turn._view = turn._rng = None
    turn.seat = seat
    turn.legal = legal
    turn.seed = seed
    return turn


@dataclass(frozen=True)
class Outcome:
    """The end of a match, as a bot's `finish` is told it. The shared fields are as in a Turn."""

    match: int
    ruleset: RulesetInfo
    seat: int
    aliases: tuple[str, ...]
    places: tuple[int, ...]
    scores: tuple[float, ...] | None
    fault: Fault | None
    """Your own fault, if you had one."""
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
    """Put whatever a bot returned into text that is safe to send and to store."""
    try:
        return printable(answer if isinstance(answer, str) else repr(answer), 100)
    except Exception:
        return f"<{type(answer).__name__}>"
