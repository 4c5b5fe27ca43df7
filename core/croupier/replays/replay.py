"""Replay: the complete record of a finished match."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from google.protobuf.message import DecodeError

from croupier.engine.faults import Fault
from croupier.engine.steps import Chose, Rolled, unpack_steps
from croupier.rules.result import read_result
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2


class DamagedReplayError(ValueError):
    """Stored bytes cannot be decoded as a valid replay."""


@dataclass(frozen=True)
class Replay:
    """The record of a finished match, with nothing hidden. It can be read without the game's code.

    `play` returns one, `read_replays` yields those of a database, and the `match_finished` hook
    receives one. `game`, `rules`, `options` and `seats` identify the ruleset. To see the positions,
    apply the steps to a State:

    >>> from croupier import Host, State, play
    >>> ruleset = Host().ruleset("pig")
    >>> replay = play(ruleset, ["baseline", "random"], seed=1)
    >>> state = State(ruleset)
    >>> for step in replay.steps:
    ...     state.apply(step)
    >>> state.waiting.places == replay.places
    True
    """

    game: str
    rules: Sequence[str]
    options: Mapping[str, Any]
    seats: int
    steps: Sequence[Rolled | Chose]
    """The rolls (`seat`, `faces`) and choices (`seat`, `action`, `choices`), except forced ones."""
    places: tuple[int, ...]
    """Each seat's place, with the seats that faulted last. Empty if the match is void."""
    scores: tuple[float, ...] | None = None
    """Each seat's score, if the game keeps scores."""
    match: int | None = None
    """The match's number."""
    deal: int | None = None
    """The number that, with the secret, decides the dice."""
    bots: Sequence[str] = ()
    """The name of the bot in each seat."""
    faults: Sequence[Fault] = ()
    """At most one for each seat. Each has a `seat`, a `step`, a `cause` and a `detail`."""
    stopped_at: int = 0
    """The step limit, if the match was stopped there. Otherwise 0."""
    void: str = ""
    """The error, if the game's code failed and the match has no result. Otherwise empty."""
    partnerships: Sequence[Sequence[int]] = field(default=(), compare=False)
    """The groups of seats that are partners. A replay from an export does not know them."""
    notes: Mapping[int, str] = field(default_factory=dict, compare=False)
    """What bots noted with `turn.note`, by step, counting from 1. Keep them from rivals."""

    @classmethod
    def decode(cls, data: bytes, match: int, ruleset: RulesetInfo, bots: Sequence[str]) -> Self:
        """Decode the stored protobuf form. Raise DamagedReplayError if it is not valid."""
        try:
            message = game_pb2.Replay.FromString(data)
            result = read_result(message.result)
            replay = cls(
                game=ruleset.game,
                rules=ruleset.rules,
                options=ruleset.options,
                seats=ruleset.seats,
                steps=unpack_steps(list(message.steps), ruleset.actions),
                places=tuple(result.places),
                scores=None if result.scores is None else tuple(result.scores),
                match=match,
                deal=message.deal,
                bots=bots,
                faults=[Fault.from_message(fault) for fault in message.faults],
                stopped_at=message.stopped_at,
                void=message.void,
                partnerships=ruleset.scoring.partnerships,
                notes=dict(sorted(message.notes.items())),
            )
        except (DecodeError, LookupError, TypeError, ValueError) as error:
            raise DamagedReplayError("the stored replay is damaged") from error
        if not replay.has_valid_seats():
            raise DamagedReplayError("the stored replay does not fit its number of seats")
        return replay

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"notes": {}} | state)  # An old pickle has no notes.

    def notes_of(self, seats: Collection[int]) -> dict[int, str]:
        """Return the notes of some seats, by step."""
        numbered = enumerate(self.steps if self.notes else (), 1)
        return {n: self.notes[n] for n, step in numbered if n in self.notes and step.seat in seats}

    def has_valid_seats(self) -> bool:
        """Tell whether the lists by seat have `seats` items, and every seat number is in range."""
        by_seat = [self.bots, self.scores or self.bots, self.bots if self.void else self.places]
        return all(len(each) == self.seats for each in by_seat) and all(
            0 <= each.seat < self.seats for each in (*self.steps, *self.faults)
        )
