from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DiceTradersView(_message.Message):
    __slots__ = ("goods", "merchants", "round", "phase", "player", "draft", "drafts", "pool", "wild_face", "caller", "called", "multiplier")
    GOODS_FIELD_NUMBER: _ClassVar[int]
    MERCHANTS_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    DRAFTS_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    WILD_FACE_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    CALLED_FIELD_NUMBER: _ClassVar[int]
    MULTIPLIER_FIELD_NUMBER: _ClassVar[int]
    goods: _containers.RepeatedScalarFieldContainer[str]
    merchants: _containers.RepeatedCompositeFieldContainer[Merchant]
    round: int
    phase: str
    player: int
    draft: int
    drafts: int
    pool: _containers.RepeatedScalarFieldContainer[int]
    wild_face: int
    caller: int
    called: str
    multiplier: int
    def __init__(self, goods: _Optional[_Iterable[str]] = ..., merchants: _Optional[_Iterable[_Union[Merchant, _Mapping]]] = ..., round: _Optional[int] = ..., phase: _Optional[str] = ..., player: _Optional[int] = ..., draft: _Optional[int] = ..., drafts: _Optional[int] = ..., pool: _Optional[_Iterable[int]] = ..., wild_face: _Optional[int] = ..., caller: _Optional[int] = ..., called: _Optional[str] = ..., multiplier: _Optional[int] = ...) -> None: ...

class Merchant(_message.Message):
    __slots__ = ("sheet", "faces", "stock", "free_boxes", "wilds", "score")
    SHEET_FIELD_NUMBER: _ClassVar[int]
    FACES_FIELD_NUMBER: _ClassVar[int]
    STOCK_FIELD_NUMBER: _ClassVar[int]
    FREE_BOXES_FIELD_NUMBER: _ClassVar[int]
    WILDS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    sheet: int
    faces: _containers.RepeatedScalarFieldContainer[str]
    stock: _containers.RepeatedScalarFieldContainer[int]
    free_boxes: _containers.RepeatedScalarFieldContainer[int]
    wilds: int
    score: int
    def __init__(self, sheet: _Optional[int] = ..., faces: _Optional[_Iterable[str]] = ..., stock: _Optional[_Iterable[int]] = ..., free_boxes: _Optional[_Iterable[int]] = ..., wilds: _Optional[int] = ..., score: _Optional[int] = ...) -> None: ...
