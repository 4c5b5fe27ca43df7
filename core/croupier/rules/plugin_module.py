"""The module of a single-file plugin, which a pickle can take to another process."""

import hashlib
import os
import sys
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple


class PluginFile(NamedTuple):
    """The name and the content of a single-file plugin, which a bot may be given."""

    name: str
    source: bytes

    @property
    def text_hash(self) -> str:
        """The SHA-256 of its text, which is the same whatever line endings a copy has."""
        return hashlib.sha256(decode_source(self.source).encode()).hexdigest()


class PluginModule(ModuleType):
    """A module that no process can import by name. It is pickled as its path and its source."""

    __source__: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return load_plugin_module, (self.__file__, self.__source__)


def load_plugin_module(file: str, source: bytes) -> ModuleType:
    """Run a plugin's source as a module, unless this process has done so already.

    The module is named by a hash of the path and the source. It therefore shadows no other, and a
    class's name means the same class in every Host and process, even after the file is edited.
    """
    name = f"croupier_file_{hashlib.sha256(os.fsencode(file) + source).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = PluginModule(name)
    module.__file__, module.__source__ = file, source
    module.__spec__ = spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def files_defining(classes: Iterable[type]) -> dict[str, PluginFile]:
    """Return the single-file plugins in which some classes are defined, by path."""
    return {
        str(module.__file__): PluginFile(Path(str(module.__file__)).name, module.__source__)
        for module in (sys.modules.get(each.__module__) for each in classes)
        if isinstance(module, PluginModule)
    }
