"""Views in their three forms: a protobuf message, a Python value, and JSON."""

import copyreg
import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import ListValue, Struct

# Protobuf's parsers stop at 100 nested messages, and each dict in a Struct takes three.
_MAX_DEPTH = 32
_MAPPINGS = (dict, Struct)
_CONTAINERS = (list, tuple, ListValue, *_MAPPINGS)


class Fields(SimpleNamespace):
    """A dict view as a Python bot gets it. Its keys are attributes, like a message's fields."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def to_struct(values: Mapping[str, Any]) -> Struct:
    """Put JSON values in a protobuf Struct. Raise an error for any that a bot would not get."""
    _copy_fields(values, struct := Struct(), lambda value: value)
    return struct


def _copy_fields(values: Mapping[str, Any], into: Any, convert: Callable[[Any], Any]) -> None:
    for name, value in values.items():
        if why := why_not_carried(value):
            raise ValueError(f"field {name!r} {why}")
        try:
            into[_plain_text(name)] = convert(value)
        except (TypeError, ValueError) as error:
            allowed = "numbers, text, None, lists, and dicts whose keys are text"
            raise TypeError(f"field {name!r} may hold only {allowed}") from error


def why_not_carried(value: object, depth: int = 1) -> str | None:
    """Say why a value would not reach every bot unchanged, or return None if it would.

    A Struct holds each number as a double, and JSON has no infinity or NaN.
    """
    if isinstance(value, int):
        if abs(value) > 2**53 and (value.bit_length() > 1024 or float(value) != value):
            return "has a whole number beyond 2^53, which would be rounded; reduce it or use text"
    elif isinstance(value, float):
        if not math.isfinite(value):
            return f"has {value}, which is not JSON compliant; use None or a finite number"
    elif isinstance(value, _CONTAINERS):
        if depth == _MAX_DEPTH:
            return f"is nested more than {_MAX_DEPTH} deep; flatten it"
        for item in value.values() if isinstance(value, _MAPPINGS) else value:
            if type(item) is not str and (why := why_not_carried(item, depth + 1)):
                return why
    return None


def from_struct(struct: Struct) -> dict[str, Any]:
    """Convert a Struct to a dict, with sorted keys and with whole numbers as ints."""
    return {key: _plain(struct[key]) for key in sorted(struct.keys())}


def normalised(values: Mapping[str, Any]) -> dict[str, Any]:
    """Copy values as they would come out of a Struct, so that every bot gets the same ones.

    Raise an error for any that a bot would not get.
    """
    fields: dict[str, Any] = {}
    _copy_fields(values, fields, _plain)
    return dict(sorted(fields.items()))


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return _plain_text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return tidy_number(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, ListValue):
        return [_plain(item) for item in value.items()]
    if isinstance(value, _MAPPINGS):
        return {_plain_text(key): _plain(value[key]) for key in sorted(value.keys())}
    raise TypeError(type(value).__name__)


def _plain_text(text: str) -> str:
    """Return a plain `str`. Raise an error for another type, or if protobuf could not encode it."""
    return text if type(text) is str and text.isascii() else str.encode(text).decode()


def tidy_number(number: float) -> float:
    """Return a whole number as an int, so that 3 does not come back from protobuf as 3.0."""
    return int(number) if float(number).is_integer() else float(number)


def as_message(view: Message | Mapping[str, Any]) -> Message:
    """Return what a game's `view` gave as a protobuf message."""
    if isinstance(view, Struct):
        return to_struct(from_struct(view))
    return view if isinstance(view, Message) else to_struct(view)


def checked(view: Message | Mapping[str, Any]) -> Message | dict[str, Any]:
    """Validate what a game's `view` gave. A dict stays one, as a Struct is slow to build."""
    return as_message(view) if isinstance(view, Message) else normalised(view)


def for_python(view: Message | dict[str, Any]) -> Any:
    """Return a view as a Python bot gets it."""
    return Fields(**for_json(view)) if isinstance(view, dict | Struct) else view


def for_json(view: Message | dict[str, Any]) -> dict[str, Any]:
    """Return a view as plain values, with every field present under its name in the .proto."""
    if isinstance(view, dict):
        return view
    if isinstance(view, Struct):
        return from_struct(view)
    return json_format.MessageToDict(
        view, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def as_json_text(view: Message | dict[str, Any]) -> str:
    """Return a view as the JSON that a bot is sent."""
    return json.dumps(for_json(view), separators=(",", ":"))


def field_types(view: Message) -> dict[str, str]:
    """Name the type of each of a view's fields, for people."""
    if isinstance(view, Struct):
        return {name: type(value).__name__ for name, value in from_struct(view).items()}
    return {field.name: _type_of(field) for field in view.DESCRIPTOR.fields}


def _type_of(field: Any) -> str:
    if field.message_type:
        name = "{" + ", ".join(inner.name for inner in field.message_type.fields) + "}"
    else:
        name = descriptor_pb2.FieldDescriptorProto.Type.Name(field.type)[len("TYPE_") :].lower()
    return f"list of {name}" if field.is_repeated else name


def defining_files(view_type: Any) -> bytes:
    """Serialise the .proto files that define a message type, each after those that it imports."""
    files = {file.name: file.serialized_pb for file in _with_imports(view_type.file)}
    protos = map(descriptor_pb2.FileDescriptorProto.FromString, files.values())
    return descriptor_pb2.FileDescriptorSet(file=protos).SerializeToString()


def _with_imports(file: Any) -> Iterator[Any]:
    for imported in file.dependencies:
        yield from _with_imports(imported)
    yield file


def decoder(view_type: str, files: bytes) -> Callable[[bytes], Message]:
    """Make a parser for a view type from its descriptors, without its generated code.

    If that very code is loaded, its class is used, so that a view equals one from a sampled State.
    """
    if view_type == Struct.DESCRIPTOR.full_name:
        return Struct.FromString
    with suppress(KeyError):
        if (
            defining_files(own := descriptor_pool.Default().FindMessageTypeByName(view_type))
            == files
        ):
            return message_factory.GetMessageClass(own).FromString
    return message_factory.GetMessageClass(_pool(files).FindMessageTypeByName(view_type)).FromString


@cache
def _pool(files: bytes) -> descriptor_pool.DescriptorPool:
    """Load descriptors. No module holds their classes, so tell `pickle` how to find them."""

    def reduce(message: Message) -> tuple[Any, ...]:
        return unpickle_message, (message.DESCRIPTOR.full_name, files, message.SerializeToString())

    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(files).file:
        pool.Add(file)
        pending = list(pool.FindFileByName(file.name).message_types_by_name.values())
        while pending:
            copyreg.pickle(message_factory.GetMessageClass(kind := pending.pop()), reduce)
            pending += kind.nested_types
    return pool


def unpickle_message(name: str, files: bytes, data: bytes) -> Message:
    """Rebuild a view that `decoder` parsed, or a part of one. Users' pickles name this function."""
    return decoder(name, files)(data)
