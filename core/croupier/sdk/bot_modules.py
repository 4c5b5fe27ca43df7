"""Importing a bot's files as an ordinary program's, in a process that is the bot's own.

The same file goes by several names: `bot` in a training script, `__main__` under `python bot.py`,
and `mybot.bot` in a package. A pickle may hold any of them. So each file runs once, and its other
names are aliases of that module.
"""

import builtins
import os
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module, machinery
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from croupier.files.program_layout import ProgramLayout, is_installed, module_file
from croupier.files.python_modules import (
    MADE_UP_NAME,
    MADE_UP_PACKAGE,
    Alias,
    fall_back_to,
    package_spec,
    stand_in_for_main,
)
from croupier.sdk.shadowing import Shadowing

_UNNAMED_PACKAGE = "croupier_file_package"
_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)


class BotModules:
    """The import hooks for one bot. Making an instance installs them, for the process's life."""

    def __init__(self, file: Path, home: Path) -> None:
        """`file` is the bot's main file, and `home` is the folder in which it was started."""
        self._layout = layout = ProgramLayout(file, home)
        self._modules: dict[str, ModuleType] = {}  # By file.
        folders = [str(each) for each in layout.folders]
        sys.path[:] = [each for each in sys.path if str(Path(each).resolve()) not in folders]
        # A virtual environment may be inside the bot's folder.
        self._libraries = [Path(each) for each in sys.path if not file.is_relative_to(each)]
        self._shadowing = Shadowing(_shared_names(layout.first), self._is_own)
        self._package = _package_name(layout)

        sys.dont_write_bytecode = True
        sys.path_hooks.insert(0, self._finder_for)
        sys.path_importer_cache.clear()
        sys.meta_path.append(self)
        first = [str(layout.first)] if layout.first else []
        entries = [_PathEntry(each, file, home) for each in folders if each not in first]
        sys.path[:] = [*(_PathEntry(each, file, home) for each in first), *sys.path, *entries]
        sys.modules["__main__"] = sys.modules["__mp_main__"] = stand_in_for_main(file, self.main)
        if layout.package and home not in layout.package.parents:
            builtins.__import__ = partial(self._import_from_renamed_package, builtins.__import__)
        self._shadowing.install()

    def main(self) -> ModuleType:
        """Return the module of the bot's main file, which is run the first time."""
        layout, file = self._layout, str(self._layout.file)
        if file in self._modules:
            return self._modules[file]
        full_name = f"{self._import_packages()}.{layout.name}" if layout.package else layout.name
        if file in self._modules:  # An `__init__.py` has imported it.
            return self._modules[file]
        name = full_name if layout.is_module else layout.name
        spec = spec_from_file_location(full_name, file, loader=SourceFileLoader(full_name, file))
        assert spec is not None
        module = module_from_spec(spec)
        module.__name__ = name
        self._shadowing.register(name, module)
        # This holds no import lock, so a pool that starts here can pickle the file's functions.
        self._run(module, file, layout.source)
        return module

    def sources(self) -> list[bytes]:
        """Return the source of each of the bot's files that has been run so far."""
        others = self._modules.keys() - {str(self._layout.file)}
        return [self._layout.source, *(Path(file).read_bytes() for file in others)]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """Find the names that match no file on `sys.path`. This is the last finder to be asked."""
        if name == self._layout.name or MADE_UP_NAME.fullmatch(name):
            return Alias(self.main).spec(name)
        if name == self._package or MADE_UP_PACKAGE.fullmatch(name):
            return self._own_spec(package_spec(name, self._layout.package or self._folder))
        return None

    @property
    def _folder(self) -> Path:
        return self._layout.file.parent

    def _is_own(self, path: str) -> bool:
        is_in = Path(path).is_relative_to
        return is_in(self._layout.folders[-1]) and not any(map(is_in, self._libraries))

    def _finder_for(self, folder: str) -> FileFinder:
        if not (self._is_own(folder) and os.path.isdir(folder)):
            raise ImportError("not one of the bot's folders")
        return _Finder(folder, self._own_spec)

    def _own_spec(self, spec: ModuleSpec) -> ModuleSpec | None:
        """Adjust the spec of one of the bot's files, or return None to pass the file over."""
        if self._shadowing.hides(spec.name):
            return None
        if spec.origin == str(self._layout.file):
            return Alias(self.main).spec(spec.name, spec.origin)
        if (module := self._modules.get(spec.origin or "")) and module.__name__ != spec.name:
            return Alias(lambda: module).spec(spec.name, spec.origin)
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(spec.name, spec.loader.path, self._run)
        return spec

    def _run(self, module: ModuleType, file: str, source: bytes) -> None:
        if module.__name__ in self._shadowing.names:
            fall_back_to(module, partial(self._shadowing.installed, module.__name__))
        self._modules[file] = module
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del self._modules[file]
            raise

    def _import_packages(self) -> str:
        """Import the packages that hold the main file, and return the name of the innermost."""
        layout, name = self._layout, self._package
        for folder in reversed(layout.folders):
            if folder.is_relative_to(layout.package or folder):
                name = layout.dotted_name(self._package, folder)
                try:
                    import_module(name)
                except (Exception, SystemExit):
                    if layout.is_module:
                        raise
                    traceback.print_exc()  # `python bot.py` would not have needed the package.
                    break
        return name

    def _import_from_renamed_package(
        self, plain_import: Callable[..., ModuleType], name: str, *args: Any, **kwargs: Any
    ) -> ModuleType:
        """Take an unknown `NAME.tune` for the package's `tune.py`.

        A league runs a copy of the bot's folder, which has lost the name that it had at home.
        """
        try:
            return plain_import(name, *args, **kwargs)
        except ModuleNotFoundError as error:
            assert self._layout.package is not None
            top, *rest = name.split(".")
            fromlist = args[2] if len(args) > 2 else None
            wanted = rest[:1] or fromlist or ()
            # A package may share its name with its main file, as in `bot/bot.py`.
            is_unknown = error.name == top or (top == self._layout.name and error.name == name)
            if not (is_unknown and any(module_file(self._layout.package, n) for n in wanted)):
                raise
        sys.modules.setdefault(top, import_module(self._package))
        sys.modules[name] = import_module(".".join([self._package, *rest]))
        return plain_import(name, *args, **kwargs)


class _Finder(FileFinder):
    def __init__(self, folder: str, adjust: Callable[[ModuleSpec], ModuleSpec | None]) -> None:
        super().__init__(folder, *_LOADERS)
        self._adjust = adjust

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        return spec and self._adjust(spec)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, run: Callable[[ModuleType, str, bytes], None]) -> None:
        super().__init__(name, path)
        self._run = run

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, self.path, self.get_data(self.path))


class _PathEntry(str):
    """An entry of `sys.path` that installs the bot's import hooks wherever it is unpickled.

    A pool that does not fork sends `sys.path` to each new process before anything else. So the
    hooks are in place there before the bot's folder can shadow a module.
    """

    __slots__ = ("_arguments",)
    _arguments: tuple[str, Path, Path]

    def __new__(cls, folder: str, file: Path, home: Path) -> "_PathEntry":
        entry = super().__new__(cls, folder)
        entry._arguments = folder, file, home
        return entry

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_entry, self._arguments


def _restore_entry(folder: str, file: Path, home: Path) -> str:
    if not any(isinstance(finder, BotModules) for finder in sys.meta_path):
        BotModules(file, home)
    return _PathEntry(folder, file, home)


def _shared_names(folder: Path | None) -> dict[str, Path]:
    """Return the file of each module in a folder whose name an installed module has too."""
    if folder is None:
        return {}
    names = filter(str.isidentifier, {each.name.partition(".")[0] for each in folder.iterdir()})
    files = {name: module_file(folder, name) for name in names}
    return {
        name: file
        for name, file in files.items()
        if file and is_installed(name) and str(file) != _loaded_file(name)
    }


def _loaded_file(name: str) -> str | None:
    return getattr(sys.modules.get(name), "__file__", None)


def _package_name(layout: ProgramLayout) -> str:
    """Return the name of the package's folder, unless that would import something else."""
    name = layout.package.name if layout.package else ""
    if not name.isidentifier() or is_installed(name):
        return _UNNAMED_PACKAGE
    found = machinery.PathFinder.find_spec(name, [str(each) for each in layout.folders])
    is_other = found and str(layout.package) not in (found.submodule_search_locations or ())
    return _UNNAMED_PACKAGE if is_other else name
