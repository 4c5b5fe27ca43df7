from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class ShipCaptainCrewView(_message.Message):
    __slots__ = ("totals", "round", "rounds", "roller", "rolls_left", "aside", "crew", "last_roll", "last_roller")
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    ROLLER_FIELD_NUMBER: _ClassVar[int]
    ROLLS_LEFT_FIELD_NUMBER: _ClassVar[int]
    ASIDE_FIELD_NUMBER: _ClassVar[int]
    CREW_FIELD_NUMBER: _ClassVar[int]
    LAST_ROLL_FIELD_NUMBER: _ClassVar[int]
    LAST_ROLLER_FIELD_NUMBER: _ClassVar[int]
    totals: _containers.RepeatedScalarFieldContainer[int]
    round: int
    rounds: int
    roller: int
    rolls_left: int
    aside: _containers.RepeatedScalarFieldContainer[int]
    crew: _containers.RepeatedScalarFieldContainer[int]
    last_roll: _containers.RepeatedScalarFieldContainer[int]
    last_roller: int
    def __init__(self, totals: _Optional[_Iterable[int]] = ..., round: _Optional[int] = ..., rounds: _Optional[int] = ..., roller: _Optional[int] = ..., rolls_left: _Optional[int] = ..., aside: _Optional[_Iterable[int]] = ..., crew: _Optional[_Iterable[int]] = ..., last_roll: _Optional[_Iterable[int]] = ..., last_roller: _Optional[int] = ...) -> None: ...
