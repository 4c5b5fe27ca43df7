"""Turn and Outcome, which a Python bot is given whether it runs in process or over gRPC."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol

from croupier.engine.display import describe_fields, prompt_of, text_of
from croupier.engine.faults import Fault
from croupier.engine.state import State
from croupier.engine.steps import Step
from croupier.engine.typed_actions import find_action
from croupier.errors import InputError
from croupier.lookahead.own_rules import playable
from croupier.lookahead.sampler import Sampler
from croupier.lookahead.worlds import Knowledge
from croupier.match.settings import MatchSettings
from croupier.rules.action import Action
from croupier.rules.game import Game
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import Result
from croupier.text import printable

MAX_NOTE_LENGTH = 200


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

    @property
    def seconds(self) -> float: ...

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

    __slots__ = ("_mark", "_note", "_rng", "_sampler", "_source", "_view", "legal", "seat", "seed")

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
        self._sampler: Sampler | None = None
        self._note: str | None = None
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

    @property
    def seconds(self) -> float:
        """The time limit for this decision. It is infinite if the clock is off."""
        return self._source.seconds

    def sample(self) -> State:
        """Return a State that agrees with all that your seat knows, to look ahead in.

        What you have not seen, such as a rival's dice, is drawn anew with `rng` at each call. The
        State is yours to change. If none can be built, this raises an InputError that says why.

        >>> import croupier
        >>> def wins(turn, action):
        ...     state = turn.sample()
        ...     state.choose(action)
        ...     return state.playout(turn.rng).places[turn.seat] == 1
        >>> def choose(turn):
        ...     return max(turn.legal, key=lambda a: sum(wins(turn, a) for _ in range(5)))
        >>> croupier.play("liars-dice", [choose, "random"], seed=1).places
        (1, 2)
        """
        return self._sample(self.rng)

    def note(self, text: object) -> None:
        """Keep a note with this decision, which you will see beside its step in the replay.

        Rivals never see it. A second note replaces the first. Only 200 characters are kept, and at
        most 10,000 for each seat of a match.
        """
        self._note = printable(printable(str(text), MAX_NOTE_LENGTH), MAX_NOTE_LENGTH)

    @property
    def rule_sheet(self) -> str:
        """The rules of the game and of its house rules, with the options, as text."""
        return self.ruleset.rule_sheet

    @property
    def text(self) -> str:
        """The position and the question, as a person in your seat is told them.

        Where `sample` cannot work, it lists the fields of the view instead.
        """
        if (game := self._likely_game()) is None:
            return describe_fields(self.view, self.extras)
        names = [f"seat {seat}" for seat in range(self.ruleset.seats)]
        names[self.seat] = "you"
        return f"{text_of(game, self.seat, names)}\n{prompt_of(game, self.seat, names)}".rstrip()

    def parse(self, text: str) -> Action | None:
        """Return the legal action that a person would mean by `text`, or None if that is unclear.

        It reads the last line, which may be a label, the game's own words such as `three fours`,
        or a sentence that has one of those in it. A line that names two actions, or has a word of
        doubt such as `not`, is unclear. Where `sample` cannot work, only labels are understood.
        """
        return find_action(text, self.legal, self._likely_game())

    def _sample(self, rng: Random) -> State:
        if self._sampler is None:
            ruleset = playable(self.ruleset)
            view = self._source.view_at(self.seat, self._mark)  # The bot may have changed its own.
            known = Knowledge(ruleset, self.seat, self.history, self.legal, view, self.extras)
            self._sampler = Sampler(known)
        return self._sampler.sample(rng)

    def _likely_game(self) -> Game | None:
        """Return a game that looks to this seat just like the real one, if one can be built."""
        try:
            return self._sample(Random(self.seed)).game
        except InputError:
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        # The source may hold the whole match, so a copy or a pickle gets only the seat's part.
        history: list[Step] | LookupError
        try:
            history = self.history
        except LookupError as error:
            history = LookupError(*error.args)
        source = _Snapshot(
            self.match, self.ruleset, self.aliases, self.view, self.extras, history, self.seconds
        )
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
    seconds: float = MatchSettings.move_seconds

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
