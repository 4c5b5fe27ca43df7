from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class MartinettiView(_message.Message):
    __slots__ = ("track", "steps", "roller", "last_roll", "last_roller")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    ROLLER_FIELD_NUMBER: _ClassVar[int]
    LAST_ROLL_FIELD_NUMBER: _ClassVar[int]
    LAST_ROLLER_FIELD_NUMBER: _ClassVar[int]
    track: _containers.RepeatedScalarFieldContainer[int]
    steps: _containers.RepeatedScalarFieldContainer[int]
    roller: int
    last_roll: _containers.RepeatedScalarFieldContainer[int]
    last_roller: int
    def __init__(self, track: _Optional[_Iterable[int]] = ..., steps: _Optional[_Iterable[int]] = ..., roller: _Optional[int] = ..., last_roll: _Optional[_Iterable[int]] = ..., last_roller: _Optional[int] = ...) -> None: ...
