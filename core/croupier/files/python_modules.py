"""Running a user's Python file as a module, and the parts that import hooks are made of."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from croupier.errors import describe_error

# These names are in users' pickles.
MADE_UP_NAME = re.compile(r"croupier_file_[0-9a-f]{12}")
MADE_UP_PACKAGE = re.compile(r"croupier_file_\w*package")


def made_up_name(path: Path) -> str:
    """Name a file's module by a hash of its path, so that it cannot shadow another module."""
    return f"croupier_file_{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:12]}"


def run_python(path: Path, source: bytes) -> ModuleType:
    """Run a Python file's source as a new module, without writing a bytecode cache."""
    file, name = str(path.resolve()), made_up_name(path)
    spec = spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[name] = module  # Dataclasses and `inspect` look for a class's module here.
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


class Alias:
    """A loader that gives another name to the module that a function returns."""

    def __init__(self, module: Callable[[], ModuleType]) -> None:
        self._module = module

    def spec(self, name: str, origin: str | None = None) -> ModuleSpec:
        """Return the spec with which a finder offers the alias."""
        return ModuleSpec(name, self, origin=origin)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make the placeholder that `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        del sys.modules[module.__name__]  # A circular import must not get the placeholder.
        sys.modules[module.__name__] = self._module()


def package_spec(name: str, folder: Path) -> ModuleSpec:
    """Return the spec of a folder as a package, whether or not it has an `__init__.py`."""
    init = folder / "__init__.py"
    spec = spec_from_file_location(name, init) if init.is_file() else ModuleSpec(name, None)
    assert spec is not None
    spec.submodule_search_locations = [str(folder)]
    return spec


def fall_back_to(module: ModuleType, other: Callable[[], ModuleType]) -> None:
    """Give a module every ordinary attribute of another that it does not define itself."""

    def lookup(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return getattr(other(), name)

    vars(module)["__getattr__"] = lookup


def stand_in_for_main(file: Path, module: Callable[[], ModuleType]) -> ModuleType:
    """Make a `__main__` with a file's classes, for the pickles that `python FILE` has written."""
    # multiprocessing does not run a main module again if its spec has this name.
    main = module_from_spec(ModuleSpec("__main__", None))
    main.__file__ = str(file)
    fall_back_to(main, module)
    return main


def import_own_or_installed(
    own: Callable[[], ModuleType],
    installed: Callable[[], ModuleType],
    fromlist: Sequence[str] | None,
) -> ModuleType:
    """Import a user's module. If that fails, try the installed module that has the same name.

    A stray script, such as `random.py`, then does no harm to a bot that wants the standard module.
    """
    try:
        return own()
    except (Exception, SystemExit) as error:
        with suppress(ImportError):
            module = installed()
            if all(name == "*" or hasattr(module, name) for name in fromlist or ()):
                why = describe_error(error)
                sys.stderr.write(f"Imported the installed `{module.__name__}` after {why}\n")
                return module
        raise
