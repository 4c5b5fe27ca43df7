from croupier.v1 import game_pb2 as _game_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PlayRequest(_message.Message):
    __slots__ = ("hello", "answers")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("token", "name", "games", "json_views", "turns_at_once", "wants_history", "wants_outcomes", "keeps_state", "practice", "concurrent_turns")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    JSON_VIEWS_FIELD_NUMBER: _ClassVar[int]
    TURNS_AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    WANTS_HISTORY_FIELD_NUMBER: _ClassVar[int]
    WANTS_OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    KEEPS_STATE_FIELD_NUMBER: _ClassVar[int]
    PRACTICE_FIELD_NUMBER: _ClassVar[int]
    CONCURRENT_TURNS_FIELD_NUMBER: _ClassVar[int]
    token: str
    name: str
    games: _containers.RepeatedScalarFieldContainer[str]
    json_views: bool
    turns_at_once: int
    wants_history: bool
    wants_outcomes: bool
    keeps_state: bool
    practice: Practice
    concurrent_turns: int
    def __init__(self, token: _Optional[str] = ..., name: _Optional[str] = ..., games: _Optional[_Iterable[str]] = ..., json_views: bool = ..., turns_at_once: _Optional[int] = ..., wants_history: bool = ..., wants_outcomes: bool = ..., keeps_state: bool = ..., practice: _Optional[_Union[Practice, _Mapping]] = ..., concurrent_turns: _Optional[int] = ...) -> None: ...

class Practice(_message.Message):
    __slots__ = ("game", "rules", "options", "opponents", "matches")
    GAME_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OPPONENTS_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    game: str
    rules: _containers.RepeatedScalarFieldContainer[str]
    options: _containers.RepeatedScalarFieldContainer[str]
    opponents: _containers.RepeatedScalarFieldContainer[str]
    matches: int
    def __init__(self, game: _Optional[str] = ..., rules: _Optional[_Iterable[str]] = ..., options: _Optional[_Iterable[str]] = ..., opponents: _Optional[_Iterable[str]] = ..., matches: _Optional[int] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("id", "action", "label", "error", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: int
    action: int
    label: str
    error: str
    note: str
    def __init__(self, id: _Optional[int] = ..., action: _Optional[int] = ..., label: _Optional[str] = ..., error: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("move_seconds", "rulesets", "outcomes", "turns", "notices")
    MOVE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RULESETS_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    move_seconds: float
    rulesets: _containers.RepeatedCompositeFieldContainer[_game_pb2.Ruleset]
    outcomes: _containers.RepeatedCompositeFieldContainer[_game_pb2.Outcome]
    turns: _containers.RepeatedCompositeFieldContainer[_game_pb2.Turn]
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, move_seconds: _Optional[float] = ..., rulesets: _Optional[_Iterable[_Union[_game_pb2.Ruleset, _Mapping]]] = ..., outcomes: _Optional[_Iterable[_Union[_game_pb2.Outcome, _Mapping]]] = ..., turns: _Optional[_Iterable[_Union[_game_pb2.Turn, _Mapping]]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...
