from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class PigView(_message.Message):
    __slots__ = ("banks", "roller", "turn_total", "last_roll", "goal")
    BANKS_FIELD_NUMBER: _ClassVar[int]
    ROLLER_FIELD_NUMBER: _ClassVar[int]
    TURN_TOTAL_FIELD_NUMBER: _ClassVar[int]
    LAST_ROLL_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    banks: _containers.RepeatedScalarFieldContainer[int]
    roller: int
    turn_total: int
    last_roll: _containers.RepeatedScalarFieldContainer[int]
    goal: int
    def __init__(self, banks: _Optional[_Iterable[int]] = ..., roller: _Optional[int] = ..., turn_total: _Optional[int] = ..., last_roll: _Optional[_Iterable[int]] = ..., goal: _Optional[int] = ...) -> None: ...
