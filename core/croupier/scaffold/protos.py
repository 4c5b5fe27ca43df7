"""The .proto files of a new bot.

Croupier's own are copied with their comments. Those of other plugins are rebuilt from descriptors.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor
from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from croupier.errors import InputError

_PACKAGE = Path(__file__).parent.parent
_PROTOCOL = ("croupier/v1/game.proto", "croupier/v1/service.proto")


def gather_protos(view_files: bytes, options: Callable[[str], str]) -> dict[str, str]:
    """Return the .proto files of the protocol and a view, by name, with a generator's options."""
    ours = _our_protos()
    texts = {name: ours[name].read_text("utf-8") for name in _PROTOCOL}
    pool = descriptor_pool.DescriptorPool()
    for file in FileDescriptorSet.FromString(view_files).file:
        pool.Add(file)
        if file.name in ours:
            texts[file.name] = ours[file.name].read_text("utf-8")
        # Generators include these well-known types.
        elif not file.name.startswith("google/protobuf/"):
            texts[file.name] = write_proto(pool.FindFileByName(file.name))
    return {name: _with_options(text, options) for name, text in texts.items()}


def _our_protos() -> dict[str, Path]:
    """Find Croupier's .proto files, in the installed package or else in the repository."""
    folder = _PACKAGE / "proto" if (_PACKAGE / "proto").is_dir() else _PACKAGE.parents[1] / "proto"
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.proto")}


def _with_options(text: str, options: Callable[[str], str]) -> str:
    package = re.search(r"^package (.*);", text, re.MULTILINE)
    lines = options(package[1] if package else "")
    return f"{text}\n{lines}\n" if lines else text


def write_proto(file: FileDescriptor) -> str:
    """Rebuild a .proto file's messages and enums, which are all that reading a view needs.

    A file that uses protobuf editions is written as proto2, which can parse the same messages.
    """
    if not re.fullmatch(r"(\w[\w.-]*/)*\w[\w.-]*\.proto", file.name, re.ASCII):
        raise InputError(f"the view comes from {file.name!r}; give it a name like dice/view.proto")
    proto3 = FileDescriptorProto.FromString(file.serialized_pb).syntax == "proto3"
    blocks = [
        [f'syntax = "{"proto3" if proto3 else "proto2"}";'],
        [f"package {file.package};"] if file.package else [],
        [
            f'import {"public " * (each in file.public_dependencies)}"{each.name}";'
            for each in file.dependencies
        ],
        *(list(_message(each, proto3)) for each in file.message_types_by_name.values()),
        *(list(_enum(each)) for each in file.enum_types_by_name.values()),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _block(heading: str, lines: list[str]) -> Iterator[str]:
    yield heading + " {"
    yield from (f"  {line}" for line in lines)
    yield "}"


def _enum(enum: EnumDescriptor) -> Iterator[str]:
    alias = ["option allow_alias = true;"] if enum.GetOptions().allow_alias else []
    values = [f"{value.name} = {value.number};" for value in enum.values]
    return _block(f"enum {enum.name}", alias + values)


def _message(message: Descriptor, proto3: bool) -> Iterator[str]:
    lines = []
    for field in message.fields:
        oneof = field.containing_oneof
        if oneof is None or len(oneof.fields) == 1:  # A oneof of one field is just optional.
            lines.append(_label(field, proto3) + _field(field))
        elif field == oneof.fields[0]:
            lines += _block(f"oneof {oneof.name}", [_field(each) for each in oneof.fields])
    for inner in message.nested_types:
        if not inner.GetOptions().map_entry:
            lines += _message(inner, proto3)
    for enum in message.enum_types:
        lines += _enum(enum)
    return _block(f"message {message.name}", lines)


def _label(field: FieldDescriptor, proto3: bool) -> str:
    if field.is_repeated:
        return "" if is_map(field) else "repeated "
    return "optional " if field.containing_oneof or not proto3 else ""


def _field(field: FieldDescriptor) -> str:
    if field.type == FieldDescriptor.TYPE_GROUP:
        raise InputError(f"the view's field {field.full_name} is a group; make it a message")
    default = f" [default = {_default(field)}]" if field.has_default_value else ""
    return f"{_type(field)} {field.name} = {field.number}{default};"


def _default(field: FieldDescriptor) -> str:
    value = field.default_value
    if field.enum_type:
        return str(field.enum_type.values_by_number[value].name)
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'
    return str(value).lower()


def _type(field: FieldDescriptor) -> str:
    if field.message_type and is_map(field):
        return f"map<{', '.join(map(_type, field.message_type.fields))}>"
    if named := field.message_type or field.enum_type:
        return f".{named.full_name}"
    name = FieldDescriptorProto.Type.Name(FieldDescriptorProto.Type.ValueType(field.type))
    return name.removeprefix("TYPE_").lower()


def is_map(field: FieldDescriptor) -> bool:
    """Tell whether a field is a map, which descriptors represent as a repeated message."""
    return field.message_type is not None and field.message_type.GetOptions().map_entry
