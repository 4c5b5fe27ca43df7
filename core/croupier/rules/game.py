"""What a rules author subclasses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from croupier.rules.action import Action
from croupier.rules.waits import Wait

if TYPE_CHECKING:
    from google.protobuf.message import Message


class Audience(Protocol):
    """Whoever is following a match closely enough to care what is said and shown."""

    def hear(self, seat: int | None, words: str) -> None: ...

    def see(self, tag: Hashable, to: Collection[int] | None) -> None: ...


class Game(ABC):
    """A game's rules. An instance is one match, and the class docstring is the rule sheet.

    A game is a state machine that never touches randomness, clocks, sockets or files. `start`
    returns what it waits for first: a Roll or a Choice. Each of those names the method to call with
    the faces or the action, which returns the next thing to wait for, and in the end a Result.
    """

    id: ClassVar[str]
    """What users type, such as `liars-dice`."""

    title: ClassVar[str] = ""
    """What people call it, if not its id."""

    seat_counts: ClassVar[range] = range(2, 3)
    """How many can play."""

    roll_off: ClassVar[int] = 1
    """How many dice each player rolls for their seat before a single match. 0 for no roll-off."""

    overridable: ClassVar[Sequence[str]] = ()
    """The methods and attributes that house rules may override, besides those of every game."""

    seats: ClassVar[int]
    """How many are playing. The host sets this, and the options, before any method is called."""

    _audience: Audience | None = None

    @abstractmethod
    def actions(self) -> Iterable[Action]:
        """List every action that can ever be legal. Called once for a ruleset, before `start`."""

    @abstractmethod
    def start(self) -> Wait:
        """Set up the match, and return what it waits for first."""

    @abstractmethod
    def view(self, seat: int | None) -> Message | Mapping[str, Any]:
        """Build what `seat` may know, as a protobuf message or a dict. None is a spectator.

        It must be enough to play well without remembering earlier turns.
        """

    def extras(self, seat: int | None) -> dict[str, Any]:
        """Return what house rules add to the view. Add to what `super()` returns."""
        return {}

    def text(self, seat: int | None, names: Sequence[str]) -> str | None:
        """Describe the position to the person in `seat`. If None, they are shown the view."""
        return None

    def shorthand(self, typed: str) -> str | None:
        """Return the label that a person means by words such as `three fours`, if any.

        `typed` is in lower case. The label need not be legal now: the host checks that.
        """
        return None

    def scores(self) -> Sequence[float] | None:
        """Return the scores so far, if the game keeps any. They place a match that is stopped."""
        return None

    def objection(self) -> str | None:
        """Say why these options and this seat count cannot be played together, if they cannot."""
        return None

    def left(self, seat: int) -> int:
        """Return the next seat round the table."""
        return (seat + 1) % self.seats

    def say(self, seat: int | None, words: str, *values: object) -> None:
        """Tell everyone what just happened: `say(0, "banked {}", 12)` gives `ada banked 12`.

        Use the past tense, which also suits a player called `you`. The values go into the words
        only if someone is reading, so this costs a league little.
        """
        if self._audience is not None:
            self._audience.hear(seat, words.format(*values) if values else words)

    def reveal(self, tag: Hashable, to: Collection[int] | None = None) -> None:
        """Show the latest step that has this `tag`, if any, to the seats in `to`, or to all."""
        if self._audience is not None:
            self._audience.see(tag, to)


class HouseRule:
    """A change to a game: `class OneDie(HouseRule, Pig)`. The class docstring says what changes.

    It overrides a few of the game's methods and calls `super()`, so that it combines with other
    house rules. It may declare options, and `seat_counts` to replace the game's.
    """

    name: ClassVar[str]
    """What users type, such as `one-die`."""

    needs: ClassVar[Collection[str]] = ()
    """House rules that this one brings in. It applies on top of them."""

    conflicts: ClassVar[Collection[str]] = ()
    """House rules that cannot be played with this one."""
