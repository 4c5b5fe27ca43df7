"""Reading the files that users name."""

import codecs
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from croupier.errors import InputError
from croupier.text import printable

MAX_SOURCE_BYTES = 16_000_000


def read_bytes(path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes:
    """Read a whole file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes; check the path")
    return content


def follow(base: Path, typed: str) -> Path:
    """Follow a path that a person typed, perhaps on Windows."""
    if printable(typed) != typed:  # In TOML, "bots\new" has a line break in it.
        raise InputError(
            f"`{printable(typed, 100)}` is not a path; write paths with / in place of \\"
        )
    if re.match(r"[A-Za-z]:[\\/]", typed):
        raise InputError(f"`{typed[:100]}` is on a Windows drive; give a relative path")
    return base / os.path.expanduser(typed.replace("\\", "/"))  # noqa: PTH111 (pathlib raises)


def unreadable(path: Path, error: Exception) -> InputError:
    """Make the error for a file that would not open."""
    reason = getattr(error, "strerror", None) or str(error)
    return InputError(f"{path}: {reason.lower()}; check the path")


def encoding_of(start: bytes) -> str:
    """Tell from a text file's first bytes how it was saved: UTF-8, or Notepad's UTF-16."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def run_python(path: Path, source: bytes) -> ModuleType:
    """Run a Python file as a module whose name can shadow no other, and leave no bytecode."""
    file = str(path.resolve())
    name = f"croupier_file_{hashlib.sha256(os.fsencode(file)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[name] = module  # Dataclasses and `inspect` look a class's module up there.
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def own_imports(folder: Path) -> Iterator[None]:
    """Let the body import from a folder, and then forget it: another may use the same names."""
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
