"""Encoding turns and outcomes as protobuf. Every response that is sent to a bot is built here."""

import math
import struct
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import EncodeError, Message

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
from croupier.rules.size_limits import (
    BATCH_BYTES,
    MAX_TURN_BYTES,
    check_ruleset_size,
    turn_too_large,
)
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Hello, PlayResponse

_HEADER_BYTES = 5  # The most that the tag and length of a turn or an outcome take.
# The Python SDK reads this much of a catalogue in well under a tenth of a second.
_BYTES_READ_IN_A_TENTH = 40_000
_MAX_CACHED_PARTS = 2000
# What protobuf raises for a typed view that lacks a required field, or that has no JSON form.
_ENCODING_ERRORS = (EncodeError, json_format.Error, TypeError, ValueError)

_TURNS, _VIEW = PlayResponse.TURNS_FIELD_NUMBER, game_pb2.Turn.VIEW_FIELD_NUMBER
_ID = fixed32_tag(game_pb2.Turn.ID_FIELD_NUMBER)
_MATCH = fixed32_tag(game_pb2.Turn.MATCH_FIELD_NUMBER)
_SEED = fixed32_tag(game_pb2.Turn.SEED_FIELD_NUMBER)
_pack_numbers = struct.Struct("<BIBIBI").pack


class Encoder:
    """Builds the responses of one stream, in the form that the bot's hello asked for.

    Encoding turns is a hot path, so each turn is concatenated from encoded parts, and the parts
    that many turns share are cached.
    """

    def __init__(self, hello: Hello, move_seconds: float) -> None:
        self._json_views = hello.json_views
        self._history = hello.wants_history
        self._move_seconds = move_seconds if math.isfinite(move_seconds) else 0
        self._ruleset_ids: dict[Ruleset, int] = {}
        self._encoded: dict[Hashable, bytes] = {}  # Parts that many turns have in common.
        self._last_id = 0
        self._start_response()

    @property
    def reading_seconds(self) -> float:
        """The time to add to the limit, for the bot to read any large rulesets in this response."""
        size = sum(ruleset.ByteSize() for ruleset in self._response.rulesets)
        return size // _BYTES_READ_IN_A_TENTH / 10

    def take(self) -> list[bytes]:
        """Return the response so far, encoded, and begin another.

        If it is too large for one message, each of its rulesets goes ahead in one of its own.
        """
        response, turns = self._response, b"".join(self._turns)
        self._start_response()
        ahead = []
        if response.ByteSize() + len(turns) > MAX_MESSAGE_BYTES:
            ahead = [
                PlayResponse(move_seconds=self._move_seconds, rulesets=[each]).SerializeToString()
                for each in response.rulesets
            ]
            response.ClearField("rulesets")
        return [*ahead, response.SerializeToString(deterministic=True) + turns]

    def add_turn(self, match: Match, turn: Turn, recalled: bool = False) -> int:
        """Add a turn and return its id. If the game's code fails, add nothing and raise GameError.

        `recalled` marks an earlier turn that is sent again to rebuild a restarted bot's state.
        """
        ruleset, seat, encoded = match.ruleset, turn.seat, self._encoded
        view, extras = match.observations.for_protocol(seat, turn)
        try:
            if extras or recalled or self._json_views or self._history:
                message = game_pb2.Turn(recalled=recalled)
                self._set_view(message, view, extras)
                if self._history:
                    _add_history(message, turn.history, ruleset)
                observation = message.SerializeToString(deterministic=True)
            else:
                observation = view.SerializeToString(deterministic=True)
                observation = header(_VIEW, len(observation)) + observation
        except _ENCODING_ERRORS as error:
            raise _not_encodable(error) from error
        try:
            legal = encoded.get((ruleset, turn.legal)) or self._encode_legal(ruleset, turn.legal)
        except TypeError as error:
            raise GameError(f"a legal action is not an Action: {error}") from error
        seating = encoded.get((ruleset, match.table.bots, seat))
        if not seating:
            seating = self._encode_seating(match, seat)
        self._last_id = id = self._last_id + 1
        numbers = _pack_numbers(_ID, id, _MATCH, match.number, _SEED, turn.seed)
        body = numbers + seating + legal + observation
        if (size := len(body)) > MAX_TURN_BYTES:
            raise turn_too_large(size)
        self._turns += header(_TURNS, size), body
        self.bytes_left -= size + _HEADER_BYTES
        return id

    def add_outcome(self, match: Match, seat: int) -> int:
        """Add a seat's outcome and return its id. If the game's code fails, add nothing."""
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
                message.fault.CopyFrom(match.observations.own_fault(match.faults[seat]).message())
            try:
                self._set_view(message, *match.observations.for_protocol(seat, None))
            except _ENCODING_ERRORS as error:
                raise _not_encodable(error) from error
            if self._history:
                history = match.observations.history_at(seat, len(match.steps))
                _add_history(message, history, match.ruleset)
        if (size := message.ByteSize()) > MAX_TURN_BYTES:
            raise turn_too_large(size)
        self.bytes_left -= size + _HEADER_BYTES
        self._response.outcomes.append(message)
        return self._last_id

    def add_notices(self, lines: Iterable[str]) -> None:
        """Add notices, which are lines of text for the bot's author to read."""
        self._response.notices.extend(lines)

    def _start_response(self) -> None:
        self._response = PlayResponse(move_seconds=self._move_seconds)
        self._turns: list[bytes] = []
        self.bytes_left = BATCH_BYTES
        """A soft size limit. When it is used up, send the response before adding more."""

    def _encode_legal(self, ruleset: Ruleset, legal: tuple[Action, ...]) -> bytes:
        ids = [ruleset.ids[catalogue_action(ruleset, action)] for action in legal]
        return self._cache_part((ruleset, legal), game_pb2.Turn(legal=ids))

    def _encode_seating(self, match: Match, seat: int) -> bytes:
        part = game_pb2.Turn(
            ruleset=self._id_of(match.ruleset), seat=seat, aliases=match.observations.aliases
        )
        return self._cache_part((match.ruleset, match.table.bots, seat), part)

    def _cache_part(self, key: Hashable, part: game_pb2.Turn) -> bytes:
        if len(self._encoded) == _MAX_CACHED_PARTS:
            self._encoded.clear()
        self._encoded[key] = encoded = part.SerializeToString()
        return encoded

    def _id_of(self, ruleset: Ruleset) -> int:
        """Return a ruleset's id on this stream. On first use, add the ruleset to the response."""
        if ruleset not in self._ruleset_ids:
            check_ruleset_size(ruleset)
            id = self._ruleset_ids[ruleset] = len(self._ruleset_ids) + 1
            self._response.rulesets.append(ruleset.message(id))
            for hash, name in ruleset.file_hashes.items():
                self._response.rulesets[-1].plugin_files[hash] = printable(name)
            self.bytes_left -= self._response.rulesets[-1].ByteSize()
        return self._ruleset_ids[ruleset]

    def _set_view(
        self, message: game_pb2.Turn | game_pb2.Outcome, view: Message, extras: Mapping[str, Any]
    ) -> None:
        if self._json_views:
            message.view_json = views.as_json_text(view)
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


def _not_encodable(error: Exception) -> GameError:
    return GameError(f"the view cannot be encoded: {error}")
