"""Writing what a seat may know into messages. Everything sent to a bot is made here."""

import json
import math
import struct
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from google.protobuf.message import Message

from croupier.engine.position import catalogue_action
from croupier.engine.steps import Step
from croupier.errors import GameError
from croupier.match.loop import Match
from croupier.match.turn import Turn
from croupier.protocol.constants import MAX_MESSAGE_BYTES
from croupier.protocol.wire_format import fixed32_tag, header
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.result import write_result
from croupier.rules.ruleset import Ruleset
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Hello, PlayResponse

_MAX_SIGHT_BYTES = MAX_MESSAGE_BYTES // 2
_PARTS_KEPT = 2000

_TURNS, _VIEW = PlayResponse.TURNS_FIELD_NUMBER, game_pb2.Turn.VIEW_FIELD_NUMBER
_ID = fixed32_tag(game_pb2.Turn.ID_FIELD_NUMBER)
_MATCH = fixed32_tag(game_pb2.Turn.MATCH_FIELD_NUMBER)
_SEED = fixed32_tag(game_pb2.Turn.SEED_FIELD_NUMBER)
_numbers = struct.Struct("<BIBIBI").pack


class Encoder:
    """Fills the responses of one stream, in the form that its hello asked for.

    Turns are many, so each is joined together from parts that are encoded already.
    """

    def __init__(self, hello: Hello, move_seconds: float) -> None:
        self._json_views = hello.json_views
        self._history = hello.wants_history
        self._move_seconds = move_seconds if math.isfinite(move_seconds) else 0
        self._ruleset_ids: dict[Ruleset, int] = {}
        self._encoded: dict[Hashable, bytes] = {}  # Parts that many turns have in common.
        self._last_id = 0
        self._begin()

    def take(self) -> bytes:
        """Return the response so far, encoded, and begin another."""
        encoded = self._response.SerializeToString(deterministic=True) + b"".join(self._turns)
        self._begin()
        return encoded

    def add_turn(self, match: Match, turn: Turn, *, recalled: bool = False) -> int:
        """Add a turn and return its id. If the game's code fails, add nothing."""
        ruleset, seat, encoded = match.ruleset, turn.seat, self._encoded
        view, extras = match.observations.for_protocol(seat, turn)
        if extras or recalled or self._json_views or self._history:
            message = game_pb2.Turn(recalled=recalled)
            self._show(message, view, extras)
            if self._history:
                _add_history(message, turn.history, ruleset)
            sight = message.SerializeToString(deterministic=True)
        else:
            sight = view.SerializeToString(deterministic=True)
            sight = header(_VIEW, len(sight)) + sight
        if len(sight) > _MAX_SIGHT_BYTES:
            raise _too_large(len(sight))
        try:
            legal = encoded.get((ruleset, turn.legal)) or self._encode_legal(ruleset, turn.legal)
        except TypeError as error:
            raise GameError(f"a legal action is not an Action: {error}") from error
        place = encoded.get((ruleset, match.table.bots, seat)) or self._encode_place(match, seat)
        self._last_id = id = self._last_id + 1
        whole = _numbers(_ID, id, _MATCH, match.number, _SEED, turn.seed) + place + legal + sight
        self._turns += header(_TURNS, len(whole)), whole
        self.room -= len(whole)
        return id

    def add_outcome(self, match: Match, seat: int) -> int:
        """Add the end of a match and return its id. If the game's code fails, add nothing."""
        self._last_id += 1
        message = game_pb2.Outcome(
            id=self._last_id,
            match=match.number,
            ruleset=self._id_of(match.ruleset),
            seat=seat,
            aliases=match.observations.aliases,
        )
        if match.result is not None:
            write_result(message.result, match.result)
            if seat in match.faults:
                message.fault.CopyFrom(match.faults[seat].message())
            self._show(message, *match.observations.for_protocol(seat, None))
            if self._history:
                history = match.observations.history_at(seat, len(match.steps))
                _add_history(message, history, match.ruleset)
        if (size := message.ByteSize()) > _MAX_SIGHT_BYTES:
            raise _too_large(size)
        self.room -= size
        self._response.outcomes.append(message)
        return self._last_id

    def add_notices(self, lines: Iterable[str]) -> None:
        """Add lines for the bot's author."""
        self._response.notices.extend(lines)

    def _begin(self) -> None:
        self._response = PlayResponse(move_seconds=self._move_seconds)
        self._turns: list[bytes] = []
        self.room = MAX_MESSAGE_BYTES // 4
        """Once these bytes are used up, the response should be sent before more is added."""

    def _encode_legal(self, ruleset: Ruleset, legal: tuple[Action, ...]) -> bytes:
        ids = [ruleset.ids[catalogue_action(ruleset, action)] for action in legal]
        return self._remember((ruleset, legal), game_pb2.Turn(legal=ids))

    def _encode_place(self, match: Match, seat: int) -> bytes:
        part = game_pb2.Turn(
            ruleset=self._id_of(match.ruleset), seat=seat, aliases=match.observations.aliases
        )
        return self._remember((match.ruleset, match.table.bots, seat), part)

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
        self, message: game_pb2.Turn | game_pb2.Outcome, view: Message, extras: Mapping[str, Any]
    ) -> None:
        if self._json_views:
            message.view_json = json.dumps(views.for_json(view), separators=(",", ":"))
        else:
            message.view = view.SerializeToString(deterministic=True)
        if extras:
            message.extras.update(extras)


def _add_history(
    message: game_pb2.Turn | game_pb2.Outcome, history: Iterable[Step], ruleset: Ruleset
) -> None:
    for step in history:
        action = None if step.action is None else ruleset.ids[step.action]
        message.history.add(
            seat=step.seat, dice=step.dice, sides=step.sides, faces=step.faces, action=action
        )


def _too_large(size: int) -> GameError:
    return GameError(f"a turn of {size:,} bytes is over the limit of {_MAX_SIGHT_BYTES:,}")
