from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAUSE_UNSPECIFIED: _ClassVar[Cause]
    CAUSE_TIMEOUT: _ClassVar[Cause]
    CAUSE_ILLEGAL: _ClassVar[Cause]
    CAUSE_CRASH: _ClassVar[Cause]
    CAUSE_DISCONNECTION: _ClassVar[Cause]
    CAUSE_SUSPENSION: _ClassVar[Cause]
CAUSE_UNSPECIFIED: Cause
CAUSE_TIMEOUT: Cause
CAUSE_ILLEGAL: Cause
CAUSE_CRASH: Cause
CAUSE_DISCONNECTION: Cause
CAUSE_SUSPENSION: Cause

class Description(_message.Message):
    __slots__ = ("name", "title", "text")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    name: str
    title: str
    text: str
    def __init__(self, name: _Optional[str] = ..., title: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Ruleset(_message.Message):
    __slots__ = ("id", "game", "rules", "options", "seats", "actions", "view_type", "view_files", "descriptions", "ranks_by_score", "score_range", "partnerships", "plugin_files")
    class PluginFilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    VIEW_TYPE_FIELD_NUMBER: _ClassVar[int]
    VIEW_FILES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    RANKS_BY_SCORE_FIELD_NUMBER: _ClassVar[int]
    SCORE_RANGE_FIELD_NUMBER: _ClassVar[int]
    PARTNERSHIPS_FIELD_NUMBER: _ClassVar[int]
    PLUGIN_FILES_FIELD_NUMBER: _ClassVar[int]
    id: int
    game: str
    rules: _containers.RepeatedScalarFieldContainer[str]
    options: _struct_pb2.Struct
    seats: int
    actions: _containers.RepeatedCompositeFieldContainer[Action]
    view_type: str
    view_files: bytes
    descriptions: _containers.RepeatedCompositeFieldContainer[Description]
    ranks_by_score: bool
    score_range: _containers.RepeatedScalarFieldContainer[float]
    partnerships: _containers.RepeatedCompositeFieldContainer[Partnership]
    plugin_files: _containers.ScalarMap[str, str]
    def __init__(self, id: _Optional[int] = ..., game: _Optional[str] = ..., rules: _Optional[_Iterable[str]] = ..., options: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., seats: _Optional[int] = ..., actions: _Optional[_Iterable[_Union[Action, _Mapping]]] = ..., view_type: _Optional[str] = ..., view_files: _Optional[bytes] = ..., descriptions: _Optional[_Iterable[_Union[Description, _Mapping]]] = ..., ranks_by_score: bool = ..., score_range: _Optional[_Iterable[float]] = ..., partnerships: _Optional[_Iterable[_Union[Partnership, _Mapping]]] = ..., plugin_files: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Partnership(_message.Message):
    __slots__ = ("seats",)
    SEATS_FIELD_NUMBER: _ClassVar[int]
    seats: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, seats: _Optional[_Iterable[int]] = ...) -> None: ...

class Action(_message.Message):
    __slots__ = ("id", "kind", "args", "label")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    id: int
    kind: str
    args: _containers.RepeatedCompositeFieldContainer[Argument]
    label: str
    def __init__(self, id: _Optional[int] = ..., kind: _Optional[str] = ..., args: _Optional[_Iterable[_Union[Argument, _Mapping]]] = ..., label: _Optional[str] = ...) -> None: ...

class Argument(_message.Message):
    __slots__ = ("number", "word")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    WORD_FIELD_NUMBER: _ClassVar[int]
    number: int
    word: str
    def __init__(self, number: _Optional[int] = ..., word: _Optional[str] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("id", "match", "ruleset", "seat", "legal", "view", "view_json", "extras", "history", "aliases", "seed", "recalled")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    RULESET_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    LEGAL_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VIEW_JSON_FIELD_NUMBER: _ClassVar[int]
    EXTRAS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    RECALLED_FIELD_NUMBER: _ClassVar[int]
    id: int
    match: int
    ruleset: int
    seat: int
    legal: _containers.RepeatedScalarFieldContainer[int]
    view: bytes
    view_json: str
    extras: _struct_pb2.Struct
    history: _containers.RepeatedCompositeFieldContainer[Step]
    aliases: _containers.RepeatedScalarFieldContainer[str]
    seed: int
    recalled: bool
    def __init__(self, id: _Optional[int] = ..., match: _Optional[int] = ..., ruleset: _Optional[int] = ..., seat: _Optional[int] = ..., legal: _Optional[_Iterable[int]] = ..., view: _Optional[bytes] = ..., view_json: _Optional[str] = ..., extras: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., aliases: _Optional[_Iterable[str]] = ..., seed: _Optional[int] = ..., recalled: bool = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("seat", "dice", "faces", "action", "sides")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DICE_FIELD_NUMBER: _ClassVar[int]
    FACES_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    SIDES_FIELD_NUMBER: _ClassVar[int]
    seat: int
    dice: int
    faces: _containers.RepeatedScalarFieldContainer[int]
    action: int
    sides: int
    def __init__(self, seat: _Optional[int] = ..., dice: _Optional[int] = ..., faces: _Optional[_Iterable[int]] = ..., action: _Optional[int] = ..., sides: _Optional[int] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("places", "scores")
    PLACES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    places: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, places: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("seat", "step", "cause", "detail")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    seat: int
    step: int
    cause: Cause
    detail: str
    def __init__(self, seat: _Optional[int] = ..., step: _Optional[int] = ..., cause: _Optional[_Union[Cause, str]] = ..., detail: _Optional[str] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("id", "match", "ruleset", "seat", "result", "fault", "view", "view_json", "extras", "history", "aliases")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    RULESET_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VIEW_JSON_FIELD_NUMBER: _ClassVar[int]
    EXTRAS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    id: int
    match: int
    ruleset: int
    seat: int
    result: Result
    fault: Fault
    view: bytes
    view_json: str
    extras: _struct_pb2.Struct
    history: _containers.RepeatedCompositeFieldContainer[Step]
    aliases: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[int] = ..., match: _Optional[int] = ..., ruleset: _Optional[int] = ..., seat: _Optional[int] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ..., view: _Optional[bytes] = ..., view_json: _Optional[str] = ..., extras: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., aliases: _Optional[_Iterable[str]] = ...) -> None: ...

class Replay(_message.Message):
    __slots__ = ("deal", "steps", "result", "faults", "stopped_at", "void", "notes")
    class NotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    DEAL_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    STOPPED_AT_FIELD_NUMBER: _ClassVar[int]
    VOID_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    deal: int
    steps: _containers.RepeatedScalarFieldContainer[int]
    result: Result
    faults: _containers.RepeatedCompositeFieldContainer[Fault]
    stopped_at: int
    void: str
    notes: _containers.ScalarMap[int, str]
    def __init__(self, deal: _Optional[int] = ..., steps: _Optional[_Iterable[int]] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., faults: _Optional[_Iterable[_Union[Fault, _Mapping]]] = ..., stopped_at: _Optional[int] = ..., void: _Optional[str] = ..., notes: _Optional[_Mapping[int, str]] = ...) -> None: ...
