"""The module of a single-file plugin, which a pickle can take to another process."""

import hashlib
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any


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
