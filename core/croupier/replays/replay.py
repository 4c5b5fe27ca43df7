"""A finished match with nothing hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from google.protobuf.message import DecodeError

from croupier.engine.faults import Fault
from croupier.engine.steps import Chose, Rolled, unpack_steps
from croupier.rules.result import read_result
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2


class DamagedReplayError(ValueError):
    """Stored bytes do not make a replay."""


@dataclass(frozen=True)
class Replay:
    """What happened in a match. It can be read without the game's code."""

    game: str
    rules: Sequence[str]
    options: Mapping[str, Any]
    seats: int
    steps: Sequence[Rolled | Chose]
    places: tuple[int, ...]
    """By seat, with faults counted. Empty if the match is void."""
    scores: tuple[float, ...] | None = None
    match: int | None = None
    deal: int | None = None
    bots: Sequence[str] = ()
    """The names, by seat."""
    faults: Sequence[Fault] = ()
    stopped_at: int = 0
    """The step limit, if the match ran into it."""
    void: str = ""
    """If the game's code failed, its error."""

    @classmethod
    def decode(cls, data: bytes, match: int, ruleset: RulesetInfo, bots: Sequence[str]) -> Self:
        """Read the stored form."""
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
            )
        except (DecodeError, LookupError, TypeError, ValueError) as error:
            raise DamagedReplayError("the stored replay is damaged") from error
        if not replay.fits_its_table():
            raise DamagedReplayError("the stored replay does not fit its number of seats")
        return replay

    def fits_its_table(self) -> bool:
        """Tell whether every seat that it names is there."""
        by_seat = [self.bots, self.scores or self.bots, self.bots if self.void else self.places]
        return all(len(each) == self.seats for each in by_seat) and all(
            0 <= each.seat < self.seats for each in (*self.steps, *self.faults)
        )
