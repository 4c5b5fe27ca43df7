from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HorsesView(_message.Message):
    __slots__ = ("horses", "goal", "leader", "roller", "dice", "rolls", "limit", "hands", "last_hands")
    HORSES_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    LEADER_FIELD_NUMBER: _ClassVar[int]
    ROLLER_FIELD_NUMBER: _ClassVar[int]
    DICE_FIELD_NUMBER: _ClassVar[int]
    ROLLS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    LAST_HANDS_FIELD_NUMBER: _ClassVar[int]
    horses: _containers.RepeatedScalarFieldContainer[int]
    goal: int
    leader: int
    roller: int
    dice: _containers.RepeatedScalarFieldContainer[int]
    rolls: int
    limit: int
    hands: _containers.RepeatedCompositeFieldContainer[Hand]
    last_hands: _containers.RepeatedCompositeFieldContainer[Hand]
    def __init__(self, horses: _Optional[_Iterable[int]] = ..., goal: _Optional[int] = ..., leader: _Optional[int] = ..., roller: _Optional[int] = ..., dice: _Optional[_Iterable[int]] = ..., rolls: _Optional[int] = ..., limit: _Optional[int] = ..., hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ..., last_hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ...) -> None: ...

class Hand(_message.Message):
    __slots__ = ("seat", "dice", "strength", "category")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DICE_FIELD_NUMBER: _ClassVar[int]
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    seat: int
    dice: _containers.RepeatedScalarFieldContainer[int]
    strength: int
    category: str
    def __init__(self, seat: _Optional[int] = ..., dice: _Optional[_Iterable[int]] = ..., strength: _Optional[int] = ..., category: _Optional[str] = ...) -> None: ...
