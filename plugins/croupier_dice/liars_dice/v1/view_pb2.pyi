from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LiarsDiceView(_message.Message):
    __slots__ = ("dice", "dice_counts", "bids", "wild_faces", "shown", "speaker")
    DICE_FIELD_NUMBER: _ClassVar[int]
    DICE_COUNTS_FIELD_NUMBER: _ClassVar[int]
    BIDS_FIELD_NUMBER: _ClassVar[int]
    WILD_FACES_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    SPEAKER_FIELD_NUMBER: _ClassVar[int]
    dice: _containers.RepeatedScalarFieldContainer[int]
    dice_counts: _containers.RepeatedScalarFieldContainer[int]
    bids: _containers.RepeatedCompositeFieldContainer[Bid]
    wild_faces: _containers.RepeatedScalarFieldContainer[int]
    shown: _containers.RepeatedCompositeFieldContainer[Cup]
    speaker: int
    def __init__(self, dice: _Optional[_Iterable[int]] = ..., dice_counts: _Optional[_Iterable[int]] = ..., bids: _Optional[_Iterable[_Union[Bid, _Mapping]]] = ..., wild_faces: _Optional[_Iterable[int]] = ..., shown: _Optional[_Iterable[_Union[Cup, _Mapping]]] = ..., speaker: _Optional[int] = ...) -> None: ...

class Bid(_message.Message):
    __slots__ = ("seat", "quantity", "face")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    FACE_FIELD_NUMBER: _ClassVar[int]
    seat: int
    quantity: int
    face: int
    def __init__(self, seat: _Optional[int] = ..., quantity: _Optional[int] = ..., face: _Optional[int] = ...) -> None: ...

class Cup(_message.Message):
    __slots__ = ("dice",)
    DICE_FIELD_NUMBER: _ClassVar[int]
    dice: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, dice: _Optional[_Iterable[int]] = ...) -> None: ...
