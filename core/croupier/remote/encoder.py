"""Writing what a seat may know into messages. Everything sent to a bot is made here."""

import json
import math
from collections.abc import Hashable, Iterable

from croupier import views
from croupier.action import Action
from croupier.errors import GameError
from croupier.match import Match
from croupier.position import catalogued
from croupier.protocol import MAX_MESSAGE_BYTES
from croupier.result import write_result
from croupier.ruleset import Ruleset
from croupier.turn import Turn
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Hello, PlayResponse

_MAX_SIGHT_BYTES = MAX_MESSAGE_BYTES // 2
_PARTS_KEPT = 2000
_BARE_BYTES = 500  # More than a message needs beside its view, extras, history and legal actions.


class Encoder:
    """Fills the responses of one stream, in the form that its hello asked for."""

    def __init__(self, hello: Hello, move_seconds: float) -> None:
        self._json_views = hello.json_views
        self._history = hello.wants_history
        self._move_seconds = move_seconds if math.isfinite(move_seconds) else 0
        self._ruleset_ids: dict[Ruleset, int] = {}
        self._encoded: dict[Hashable, bytes] = {}  # Parts that many turns have in common.
        self._last_id = 0
        self._begin()

    def take(self) -> PlayResponse:
        """Return the response so far, and begin another."""
        response = self._response
        self._begin()
        return response

    def add_turn(self, match: Match, turn: Turn, *, recalled: bool = False) -> int:
        """Add a turn and return its id. If the game's code fails, add nothing."""
        ruleset, encoded = match.ruleset, self._encoded
        legal = encoded.get((ruleset, turn.legal)) or self._encode_legal(ruleset, turn.legal)
        table = encoded.get((ruleset, match.table.bots)) or self._encode_table(match)
        self._last_id += 1
        message = self._turns.add()
        message.MergeFromString(legal + table)
        message.id, message.match = self._last_id, match.number
        message.seat, message.seed = turn.seat, turn.seed
        if recalled:
            message.recalled = True
        try:
            self._show(message, match, turn.seat, turn._mark)
        except GameError:
            del self._turns[-1]
            raise
        self.room -= _BARE_BYTES + len(legal)
        return self._last_id

    def add_outcome(self, match: Match, seat: int) -> int:
        """Add the end of a match and return its id. If the game's code fails, add nothing."""
        self._last_id += 1
        self.room -= _BARE_BYTES
        message = game_pb2.Outcome(
            id=self._last_id,
            match=match.number,
            ruleset=self._id_of(match.ruleset),
            seat=seat,
            aliases=match.aliases,
        )
        if match.result is not None:
            write_result(message.result, match.result)
            if seat in match.faults:
                message.fault.CopyFrom(match.faults[seat].message())
            self._show(message, match, seat, len(match.steps))
        self._response.outcomes.append(message)
        return self._last_id

    def add_notices(self, lines: Iterable[str]) -> None:
        """Add lines for the bot's author."""
        self._response.notices.extend(lines)

    def _begin(self) -> None:
        self._response = PlayResponse(move_seconds=self._move_seconds)
        self._turns = self._response.turns
        self.room = MAX_MESSAGE_BYTES // 4
        """Once these bytes are used up, the response should be sent before more is added."""

    def _encode_legal(self, ruleset: Ruleset, legal: tuple[Action, ...]) -> bytes:
        ids = [ruleset.ids[catalogued(ruleset, action)] for action in legal]
        return self._remember((ruleset, legal), game_pb2.Turn(legal=ids))

    def _encode_table(self, match: Match) -> bytes:
        part = game_pb2.Turn(ruleset=self._id_of(match.ruleset), aliases=match.aliases)
        return self._remember((match.ruleset, match.table.bots), part)

    def _remember(self, key: Hashable, part: game_pb2.Turn) -> bytes:
        if len(self._encoded) == _PARTS_KEPT:
            self._encoded.clear()
        self._encoded[key] = encoded = part.SerializeToString()
        return encoded

    def _id_of(self, ruleset: Ruleset) -> int:
        """Introduce a ruleset, if it is new to the stream."""
        if ruleset not in self._ruleset_ids:
            id = self._ruleset_ids[ruleset] = len(self._ruleset_ids) + 1
            self._response.rulesets.append(ruleset.message(id))
            self.room -= self._response.rulesets[-1].ByteSize()
        return self._ruleset_ids[ruleset]

    def _show(
        self, message: game_pb2.Turn | game_pb2.Outcome, match: Match, seat: int, mark: int
    ) -> None:
        view = match.view_at(seat, mark, as_message=True)
        if self._json_views:
            message.view_json = json.dumps(views.for_json(view), separators=(",", ":"))
        else:
            message.view = packed = view.SerializeToString(deterministic=True)
        if extras := match.extras_at(seat, mark):
            message.extras.update(extras)
        if self._history:
            for step in match.history_at(seat, mark):
                action = None if step.action is None else match.ruleset.ids[step.action]
                message.history.add(
                    seat=step.seat,
                    dice=step.dice,
                    sides=step.sides,
                    faces=step.faces,
                    action=action,
                )
        # Asking a message for its size serialises it.
        size = message.ByteSize() if self._json_views or extras or self._history else len(packed)
        if size > _MAX_SIGHT_BYTES:
            raise GameError(f"a turn of {size:,} bytes is over the limit of {_MAX_SIGHT_BYTES:,}")
        self.room -= size
