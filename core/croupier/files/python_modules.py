"""Running a user's Python file as a module."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType


def run_python(path: Path, source: bytes) -> ModuleType:
    """Run a Python file's source as a new module, without writing a bytecode cache.

    The module's name comes from a hash of the path, so it cannot shadow another module.
    """
    file = str(path.resolve())
    name = f"croupier_file_{hashlib.sha256(os.fsencode(file)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[name] = module  # Dataclasses and `inspect` look for a class's module here.
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def isolated_imports(folder: Path) -> Iterator[None]:
    """Put a folder on `sys.path` for the block, and then unload the modules imported from it.

    Another folder may have different modules with the same names.
    """
    known = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        new = {name: name.partition(".")[0] for name in sys.modules.keys() - known}
        files = {name: str(getattr(sys.modules[name], "__file__", "")) for name in new}
        own = {top for name, top in new.items() if files[name].startswith(str(folder / top))}
        for name, top in new.items():
            if top in own:
                del sys.modules[name]
