"""The base classes of games and house rules."""

from __future__ import annotations

import copyreg
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, SupportsIndex

from croupier.rules.action import Action
from croupier.rules.waits import Faces, Wait

if TYPE_CHECKING:
    from random import Random

    from google.protobuf.message import Message

    from croupier.engine.steps import Step
    from croupier.rules.ruleset import Ruleset


class Audience(Protocol):
    """The receiver of a game's `say`, `reveal` and `spotlight`. A game without one ignores them."""

    def on_say(self, seat: int | None, words: str) -> None: ...

    def on_reveal(self, tag: Hashable, to: Collection[int] | None) -> None: ...

    def on_spotlight(self) -> None: ...


class Game(ABC):
    """The base class of a game's rules. An instance holds the state of one match.

    A game is a state machine that never touches randomness, clocks, sockets or files. `start`
    returns the first thing that it waits for: a Roll, a Draw or a Choice. Each of those names a
    method, which the host calls with the faces, the cards or the action. That method returns the
    next thing to wait for, or a Result to end the match.

    A subclass sets `id` and implements `actions`, `start` and `view`. Its docstring is shown to
    users as the rules of the game. A plugin returns it from `register_games`.

    >>> from croupier import Action, Choice, Game, Result, Roll
    >>> class Guess(Game):
    ...     '''Call high or low, and roll a die. If you are wrong, the other seat wins.'''
    ...
    ...     id = "guess"
    ...
    ...     def actions(self):
    ...         return [Action("high"), Action("low")]
    ...
    ...     def start(self):
    ...         self.call = None
    ...         return Choice(0, self.actions(), self.called)
    ...
    ...     def called(self, action):
    ...         self.call = action
    ...         return Roll(0, 1, self.rolled)
    ...
    ...     def rolled(self, faces):
    ...         is_right = (faces[0] > 3) == (self.call == "high")
    ...         return Result([1, 2] if is_right else [2, 1])
    ...
    ...     def view(self, seat):
    ...         return {"call": self.call}
    >>> Guess().start().then(Action("high")).then((5,)).places
    [1, 2]
    """

    id: ClassVar[str]
    """The name that users type, such as `liars-dice`."""

    title: ClassVar[str] = ""
    """The name that is shown to people, such as `Liar's Dice`. The default is the id."""

    seat_counts: ClassVar[range] = range(2, 3)
    """The numbers of seats that the game allows. The default is exactly two."""

    roll_off: ClassVar[int] = 1
    """How many dice each player rolls to decide the seat order of a single match. 0 for none."""

    rank_by: ClassVar[str] = "wins"
    """What the game is played for: `"wins"`, or `"score"` to rank bots by their mean score."""

    score_range: tuple[float, float] | None = None
    """The lowest and the highest score that a seat can have, such as `(-2, 2)`.

    When bots are ranked by score, a fault scores the lowest, and a duel's error rates rest on both.
    A score outside the range voids its match. Use a property if it depends on the options.
    """

    partnerships: Collection[Collection[int]] = ()
    """The groups of seats that win or lose together, such as `[(0, 2), (1, 3)]`.

    Partners must share their place in the Result. In a league or a duel, one bot fills all the
    seats of a partnership. Use a property if they depend on the options or the seat count.
    """

    shows_history: bool = True
    """Whether seats are told of each step as it happens, even if they do not see its outcome.

    Set this to False if the number of steps, or who takes them, is a secret too. Bots then get an
    empty history, and a seat's narration leaves out each step that it does not see, for good.
    """

    overridable: ClassVar[Sequence[str]] = ()
    """The names of the game's own methods and attributes that house rules may override.

    `croupier games GAME` lists them, each method with the first paragraph of its docstring.
    """

    seats: ClassVar[int]
    """The number of seats in this match. The host sets it, and the options, before any call."""

    _audience: Audience | None = None
    _played_as: ClassVar[Ruleset]

    @abstractmethod
    def actions(self) -> Iterable[Action]:
        """List every action that can ever be legal. This list is the ruleset's catalogue.

        The host calls this once for each ruleset, on an instance that has not been started, so it
        may depend only on the options and the seat count.
        """

    @abstractmethod
    def start(self) -> Wait:
        """Set up the whole state of the match, and return the first Roll or Choice."""

    @abstractmethod
    def view(self, seat: int | None) -> Message | Mapping[str, Any]:
        """Return what `seat` may know, as a protobuf message or a dict of JSON values.

        `seat` is None for a spectator. The host may call this after `start` or any step, or never,
        so it must not change the game. The view must hold enough for a bot to play well without
        remembering earlier turns, and nothing that depends on a step hidden from the seat.

        A dict may not hold infinity, NaN or a whole number beyond 2^53, and nor may the extras.
        Together they may take 3 MB. A view that breaks these limits voids its match.
        """

    def extras(self, seat: int | None) -> dict[str, Any]:
        """Return the fields that house rules add to the view, which bots get as `turn.extras`.

        Keep those of other house rules: `return super().extras(seat) | {"lives": self.lives}`.
        """
        return {}

    def text(self, seat: int | None, names: Sequence[str]) -> str | None:
        """Describe the position for the person in `seat`, or for a spectator if `seat` is None.

        `names` has the name of each seat. If this returns None, the view's fields are shown.
        """
        return None

    def choice_prompt(self, seat: int) -> str | None:
        """Say what the person in `seat` has to decide now: `Claim a hand higher than two pairs`.

        It is called only while the game waits for that seat's choice. If this returns None, the
        legal actions are offered with no explanation. `<seat 2>` stands for that seat's name.
        """
        return None

    def action_sentence(self, seat: int, action: Action) -> str | None:
        """Say what an action does, in words that follow the seat's name: `bid three fours`.

        It is called just before the action is played. Use the past tense, as for `say`. The pages
        show it to those who see the action, and show the action's label if this returns None.
        """
        return None

    def shorthand(self, typed: str) -> str | None:
        """Translate words that a person typed, such as `three fours`, into an action's label.

        `typed` is in lower case. Return None if it is not recognised. The action need not be legal
        now, because the host checks that.
        """
        return None

    def guess_hidden_steps(
        self, seat: int, history: Sequence[Step], rng: Random
    ) -> Sequence[Faces | str] | None:
        """Draw faces or an action for each step of `history` that is hidden from `seat`, in order.

        `turn.sample()` needs no such method. Write one only to be faster or more exact than it. The
        host calls this on an instance that has not been started, so it cannot leak a secret. It
        checks the guess against the history, and asks again if they disagree.
        """
        return None

    def scores(self) -> Sequence[float] | None:
        """Return each seat's score so far, or None if the game keeps no scores.

        They decide the places if the match is stopped at the step limit.
        """
        return None

    def role_name(self, seat: int) -> str | None:
        """Name the role that `seat` had in a finished match, such as `werewolf`, or return None.

        `croupier balance` reports how often each role wins.
        """
        return None

    def objection(self) -> str | None:
        """Return the reason why these options and this seat count cannot be played, or None.

        The host calls this when it builds a ruleset, and raises the reason as an InputError.
        """
        return None

    def left(self, seat: int) -> int:
        """Return the seat to the left of `seat`: the next number, or 0 after the last."""
        return (seat + 1) % self.seats

    def say(self, seat: int | None, words: str, *values: object) -> None:
        """Add a public line to the narration: `say(0, "banked {}", 12)` gives `ada banked 12`.

        The line begins with the name of `seat`, unless that is None. Use the past tense, which is
        also correct for a player called `you`. `words` is formatted with `values` only if the match
        is being narrated, so a call costs little in a league. `<seat 2>` in the words stands for
        that seat's name.
        """
        if self._audience is not None:
            self._audience.on_say(seat, words.format(*values) if values else words)

    def reveal(self, tag: Hashable, to: Collection[int] | None = None) -> None:
        """Show the latest hidden step that has this `tag` to the seats in `to`, or to everyone.

        The step then appears in those seats' histories and narration. Views are not affected:
        `view` decides what they hold. If no step has the tag, nothing happens.
        """
        if self._audience is not None:
            self._audience.on_reveal(tag, to)

    def spotlight(self) -> None:
        """Have the pages pause on the position as it is now, in place of that after this step.

        Call it at a deciding moment that the same step then clears away, such as a finished trick.
        `view` must work at that moment. Bots are not affected.
        """
        if self._audience is not None:
            self._audience.on_spotlight()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        # A ruleset's class is made at run time and has no name to pickle, so name the ruleset.
        reduced = super().__reduce_ex__(2)
        ruleset = vars(type(self)).get("_played_as")
        if ruleset is None or reduced[0] is not copyreg.__newobj__:  # type: ignore[attr-defined]
            return reduced
        return blank_game, (ruleset,), *reduced[2:]


def blank_game(ruleset: Ruleset) -> Game:
    """Make a game with no state, for a pickle to fill in. Users' pickles name this function."""
    return object.__new__(ruleset.new_game)


class HouseRule:
    """The base class of a house rule, which is a change to one game.

    A house rule inherits from HouseRule and then from its game, and sets `name`. It overrides a few
    of the game's methods, and calls `super()` so that it combines with other house rules. It may
    also declare options, and set `seat_counts` to replace the game's. Its docstring tells users
    what changes. A plugin returns it from `register_house_rules`. All but the name may come from a
    mixin, which is listed before the game.

        class LuckySeven(HouseRule, Pig):
            '''A roll that adds up to seven counts twice.'''

            name = "lucky-seven"

            def points(self, faces):
                return super().points(faces) * (2 if sum(faces) == 7 else 1)
    """

    name: ClassVar[str]
    """The name that users type, such as `one-die`."""

    needs: ClassVar[Collection[str]] = ()
    """The names of house rules that are switched on with this one. It applies on top of them."""

    conflicts: ClassVar[Collection[str]] = ()
    """The names of house rules that cannot be played with this one."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # The defaults above would hide the values of a mixin that is listed after HouseRule.
        for name in ("needs", "conflicts"):
            owners = [each for each in mixins_of(cls) if name in vars(each)]
            if owners and name not in vars(cls) and not getattr(cls, name):
                setattr(cls, name, vars(owners[0])[name])


def mixins_of(rule: type) -> list[type]:
    """List the classes that a house rule inherits from, other than games and named house rules."""
    taken = {*HouseRule.__mro__}
    for base in rule.__mro__[1:]:
        key = "name" if issubclass(base, HouseRule) else "id"
        if issubclass(base, Game) and key in vars(base):
            taken.update(base.__mro__)
    return [base for base in rule.__mro__[1:] if base not in taken]
