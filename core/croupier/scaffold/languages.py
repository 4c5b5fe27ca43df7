"""The languages of the starter bots, and the names that each one's protobuf generator makes."""

import re
from collections.abc import Callable
from typing import NamedTuple, Self

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from croupier.scaffold.protos import is_map
from croupier.v1 import game_pb2

_RUST_KEYWORDS = (
    "abstract as async await become box break const continue do dyn else enum false final fn for"
    " gen if impl in let loop macro match mod move mut override priv pub ref return static struct"
    " trait true try type typeof unsafe unsized use virtual where while yield"
)


class Language(NamedTuple):
    """The details of one language's starter. Its templates are in the folder of the same name."""

    needs: str
    """The tools that the author must install."""
    strategy: str
    """The file that the author edits."""
    connection: str
    """The file that talks to the server. It is empty for Python, where the SDK does that."""
    field: Callable[[FieldDescriptor], str]
    """Returns the name by which generated code reads a field of the view."""
    options: Callable[[str], str] = lambda package: ""
    """Returns the `option` lines that the generator needs in each .proto file of a package."""


class ViewType(NamedTuple):
    """A view's protobuf message type. Its properties give its name in each language."""

    file: str
    package: str
    path: tuple[str, ...]
    """The names of any messages that it is nested in, and then its own name."""

    @classmethod
    def of(cls, ruleset: game_pb2.Ruleset) -> Self:
        """Find the type of a ruleset's view."""
        file = FileDescriptorSet.FromString(ruleset.view_files).file[-1]
        inside = ruleset.view_type.removeprefix(file.package).strip(".")
        return cls(file.name, file.package, tuple(inside.split(".")))

    @property
    def go_package(self) -> str:
        return _go_package(self.package)

    @property
    def go(self) -> str:
        return "_".join(map(_go_name, self.path))

    @property
    def java(self) -> str:
        return ".".join(filter(None, [self.package, *self.path]))

    @property
    def rust(self) -> str:
        modules = [_snake(name) for name in [*self.package.split("."), *self.path[:-1]] if name]
        escaped = [f"r#{name}" if name in _RUST_KEYWORDS.split() else name for name in modules]
        return "::".join([*escaped, _snake(self.path[-1]).title().replace("_", "")])

    @property
    def typescript_module(self) -> str:
        return self.file.removesuffix(".proto") + "_pb.js"

    @property
    def typescript(self) -> str:
        return "_".join(self.path)


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _camel(name: str) -> str:
    return re.sub(r"_+(.?)", lambda found: found[1].upper(), name)


def _go_name(name: str) -> str:
    return re.sub(r"(?:^|_|(?<=\d))([a-z])", lambda found: found[1].upper(), name)


def _go_package(package: str) -> str:
    return "bot/build/" + (package.replace(".", "/") or "view")


def _java_getter(field: FieldDescriptor) -> str:
    ending = "Map" if is_map(field) else "List" if field.is_repeated else ""
    return _camel(f"get_{field.name}") + ending


LANGUAGES = {
    "python": Language("Python 3.11 and Croupier", "bot.py", "", lambda field: field.name),
    "typescript": Language(
        "Node.js 20 and npm",
        "src/strategy.ts",
        "src/connection.ts",
        lambda field: _camel(field.name),
    ),
    "go": Language(
        "Go 1.26",
        "strategy.go",
        "connection.go",
        lambda field: _go_name(field.name),
        lambda package: f'option go_package = "{_go_package(package)}";',
    ),
    "rust": Language(
        "Rust 1.88 and a C compiler",
        "src/strategy.rs",
        "src/connection.rs",
        lambda field: _snake(field.name),
    ),
    "java": Language(
        "Java 17 and Maven 3.8",
        "src/main/java/Strategy.java",
        "src/main/java/Connection.java",
        _java_getter,
        lambda package: "option java_multiple_files = true;",
    ),
}
