"""Decoding the host's protobuf messages into the Turn and Outcome that a Python bot is given."""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from croupier.engine.faults import Fault
from croupier.engine.steps import Step
from croupier.match.turn import Outcome, Turn, new_outcome
from croupier.rules import views
from croupier.rules.result import read_result
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2


class Decoder:
    """Reads the turns and outcomes of one ruleset, with no generated code for its game."""

    def __init__(
        self, message: game_pb2.Ruleset, move_seconds: float, *, has_history: bool
    ) -> None:
        self.ruleset = RulesetInfo.from_message(message)
        self.parse_view = views.decoder(message.view_type, message.view_files)
        self.has_history = has_history
        self.seconds = move_seconds or math.inf

    def turn(self, message: game_pb2.Turn) -> Turn:
        """Decode a turn. Its view is parsed only if the bot reads `turn.view`."""
        # There are at least two legal actions, so itemgetter returns a tuple.
        legal = itemgetter(*message.legal[:])(self.ruleset.actions)
        return Turn(_MessageSource(self, message), 0, message.seat, legal, message.seed)

    def outcome(self, message: game_pb2.Outcome) -> Outcome:
        """Read the outcome of a match that was not void."""
        source, seat, result = (
            _MessageSource(self, message),
            message.seat,
            read_result(message.result),
        )
        fault = Fault.from_message(message.fault) if message.HasField("fault") else None
        return new_outcome(source, 0, seat, result, fault, with_history=self.has_history)


class _MessageSource:
    """A TurnSource backed by one message.

    The message describes one seat at one moment, so the `seat` and `mark` arguments are ignored.
    """

    def __init__(self, decoder: Decoder, message: game_pb2.Turn | game_pb2.Outcome) -> None:
        self._decoder = decoder
        self._message = message

    @property
    def number(self) -> int:
        return self._message.match

    @property
    def ruleset(self) -> RulesetInfo:
        return self._decoder.ruleset

    @property
    def aliases(self) -> Sequence[str]:
        return self._message.aliases

    @property
    def seconds(self) -> float:
        return self._decoder.seconds

    def view_at(self, seat: int, mark: int) -> Any:
        return views.for_python(self._decoder.parse_view(self._message.view))

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]:
        return views.from_struct(self._message.extras)

    def history_at(self, seat: int, mark: int) -> list[Step]:
        if not self._decoder.has_history:
            raise LookupError(
                "to read `turn.history` or to look ahead,"
                " put `WANTS_HISTORY = True` in the bot's file"
            )
        actions = self.ruleset.actions
        return [
            Step(
                step.seat,
                step.dice,
                step.sides,
                tuple(step.faces) or None,
                actions[step.action] if step.HasField("action") else None,
            )
            for step in self._message.history
        ]
