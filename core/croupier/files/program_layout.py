"""Working out, from a Python program's main file, how its modules are named and found."""

import os
import re
import sys
from importlib.machinery import FrozenImporter, PathFinder
from importlib.util import find_spec
from pathlib import Path

from croupier.files.reading import read_bytes

_RELATIVE_IMPORT = re.compile(rb"(?m)^[ \t]*(?:try:[ \t]*)?from[ \t]*(\.+)[\w. \t]*\bimport\b")

_FROM_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)(?:\.|[ \t]+import[ \t]+)(\w+)")


class ProgramLayout:
    """A main file, and the package and folders around it.

    A file that imports from its own package is a module of it, as in `python -m mybot.bot`. Any
    other file is a script, as in `python bot.py`.
    """

    def __init__(self, file: Path, home: Path) -> None:
        """`home` is the folder that holds the whole program, such as a submission."""
        self.file = file
        self.source = read_bytes(file)
        folder = file.parent
        depth = max(map(len, _RELATIVE_IMPORT.findall(self.source)), default=0)
        top = file.parents[min(max(depth, 1), len(file.parents)) - 1]
        while top != top.parent and _is_package(top.parent):
            top = top.parent

        self.package = top if depth or _is_package(top) else None
        """The outermost package that the file is in, or None."""
        self.is_module = bool(depth or (self.package and _imports_from(self.source, top)))
        self.first = folder if not self.is_module else top.parent if home in top.parents else None
        """The folder that Python would put first on `sys.path`, if it is part of the program."""
        outermost = home if home in top.parents else top
        self.folders = [each for each in file.parents if each.is_relative_to(outermost)]
        """The file's folder, and those above it that are part of the program."""

        stem = file.stem.replace(".", "_")
        self.name = f"{stem}_main" if is_reserved(stem) or _is_package(folder / stem) else stem
        """The file's name as a top-level module."""

    def dotted_name(self, package: str, folder: Path) -> str:
        """Name one of the package's folders, given the name of the package."""
        assert self.package is not None
        return ".".join([package, *folder.relative_to(self.package).parts])


def is_reserved(name: str) -> bool:
    """Tell whether Python keeps a module's name for itself, whatever is on `sys.path`."""
    is_built_in = name in sys.builtin_module_names or FrozenImporter.find_spec(name) is not None
    return is_built_in or name.startswith("__") or name == "encodings"


def is_installed(name: str) -> bool:
    """Tell whether a top-level module can be imported from the current `sys.path`."""
    return name in sys.modules or find_spec(name) is not None


def module_file(folder: Path, name: str) -> Path | None:
    """Return the file of a module or a regular package in a folder, or None if there is none."""
    spec = None if is_reserved(name) else PathFinder.find_spec(name, [str(folder)])
    return Path(spec.origin) if spec and spec.origin else None


def imports_itself(file: Path) -> bool:
    """Tell whether a file such as `random.py` has `import random`, and so means another module."""
    return file.suffix == ".py" and _imports(file.read_bytes(), file.stem)


def _imports_from(source: bytes, package: Path) -> bool:
    """Tell whether there is an import like `mybot.tune`, whatever the package is called now."""
    pairs = [(top.decode(), name.decode()) for top, name in _FROM_IMPORT.findall(source)]
    return any(
        module_file(package, name) and not (is_installed(top) or os.path.exists(package / top))
        for top, name in pairs
        if not module_file(package, top)
    )


def _imports(source: bytes, name: str) -> bool:
    start = rb"(?m)(?:^|;)[ \t]*(?:from[ \t]+|import[ \t]+(?:[\w. \t]+,[ \t]*)*)"
    return re.search(start + re.escape(os.fsencode(name)) + rb"\b", source) is not None


def _is_package(folder: Path) -> bool:
    return os.path.exists(folder / "__init__.py")
