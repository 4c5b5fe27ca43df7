from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConfidenceView(_message.Message):
    __slots__ = ("player", "awaiting", "table", "cup", "move", "claims", "challenged", "out", "seats")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    AWAITING_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    CUP_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CHALLENGED_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    player: int
    awaiting: str
    table: _containers.RepeatedScalarFieldContainer[int]
    cup: _containers.RepeatedScalarFieldContainer[int]
    move: str
    claims: _containers.RepeatedCompositeFieldContainer[Claim]
    challenged: Claim
    out: _containers.RepeatedScalarFieldContainer[int]
    seats: int
    def __init__(self, player: _Optional[int] = ..., awaiting: _Optional[str] = ..., table: _Optional[_Iterable[int]] = ..., cup: _Optional[_Iterable[int]] = ..., move: _Optional[str] = ..., claims: _Optional[_Iterable[_Union[Claim, _Mapping]]] = ..., challenged: _Optional[_Union[Claim, _Mapping]] = ..., out: _Optional[_Iterable[int]] = ..., seats: _Optional[int] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ("seat", "hand", "rank", "category", "move", "table", "cup")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    CUP_FIELD_NUMBER: _ClassVar[int]
    seat: int
    hand: _containers.RepeatedScalarFieldContainer[int]
    rank: int
    category: str
    move: str
    table: _containers.RepeatedScalarFieldContainer[int]
    cup: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, seat: _Optional[int] = ..., hand: _Optional[_Iterable[int]] = ..., rank: _Optional[int] = ..., category: _Optional[str] = ..., move: _Optional[str] = ..., table: _Optional[_Iterable[int]] = ..., cup: _Optional[_Iterable[int]] = ...) -> None: ...
