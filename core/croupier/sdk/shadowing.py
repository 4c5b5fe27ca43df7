"""Letting a bot's files have the names of standard or installed modules.

A bot's `queue.py` is what the bot means by `import queue`, but gRPC must still get the standard
one. So each such name has two sets of modules, and an import sees the set that its author meant.
`sys.modules` holds the bot's set from the time that the bot first imports it, because pickle,
dataclasses and `typing` look there.
"""

import builtins
import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from croupier.files.program_layout import imports_itself
from croupier.files.python_modules import import_own_or_installed


class Shadowing:
    """Decides whether each import of a shared name gets the bot's module or the installed one."""

    def __init__(self, files: Mapping[str, Path], is_own: Callable[[str], bool]) -> None:
        """`files` has the bot's file for each name. `is_own` tells whether a path is the bot's."""
        self.names = frozenset(files)
        self._is_own = is_own
        self._passed_over = {name for name, file in files.items() if imports_itself(file)}
        self._showing_own: set[str] = set()
        self._hidden: dict[str, dict[str, ModuleType]] = {name: {} for name in files}
        self._imports_in_progress = dict.fromkeys(files, 0)
        self._plain_import: Callable[..., ModuleType]
        self._plain_import_module = importlib.import_module

    def install(self) -> None:
        """Take over this process's imports, if the bot has any shared names."""
        if self.names:
            self._plain_import = builtins.__import__
            builtins.__import__ = self._import
            importlib.import_module = self._import_module
            sys.addaudithook(self._before_unpickling)

    def hides(self, name: str) -> bool:
        """Tell whether the import in progress must pass over the bot's file of this name."""
        return name in self.names and name not in self._showing_own

    def register(self, name: str, module: ModuleType) -> None:
        """Put one of the bot's modules in `sys.modules`, without displacing an installed one."""
        with self._showing(name, own=True) if name in self.names else nullcontext():
            sys.modules[name] = module

    def installed(self, top: str) -> ModuleType:
        """Return the installed module of a name."""
        with self._showing(top, own=False):
            return self._plain_import_module(top)

    @contextmanager
    def _showing(self, top: str, *, own: bool) -> Iterator[None]:
        was_own = top in self._showing_own
        self._show(top, own=own)
        self._imports_in_progress[top] += 1
        try:
            yield
        finally:
            self._imports_in_progress[top] -= 1
            self._show(top, own=was_own or (own and top in sys.modules))
            # C code, such as protobuf's, looks for its own submodules without calling `__import__`.
            if top in self._showing_own and not self._imports_in_progress[top]:
                for name, module in self._hidden[top].items():
                    sys.modules.setdefault(name, module)

    def _show(self, top: str, *, own: bool) -> None:
        """Leave in `sys.modules` only the bot's modules of a name, or only the installed ones."""
        hidden = self._hidden[top]
        for name, module in hidden.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]
        if own != (top in self._showing_own):
            shown = [name for name in list(sys.modules) if name.partition(".")[0] == top]
            self._hidden[top] = {name: sys.modules.pop(name) for name in shown}
            sys.modules.update(hidden)
            self._showing_own ^= {top}

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        importer = globals or sys._getframe(1).f_globals
        top = ((importer.get("__package__") or "") if level else name).partition(".")[0]
        run = partial(self._plain_import, name, globals, locals, fromlist, level)
        # C code and pickle call this only to load a module, and then take it from `sys.modules`.
        is_lookup = globals is None or isinstance(fromlist, list)
        if top not in self.names or (is_lookup and name in sys.modules and not self.hides(top)):
            return run()
        return self._resolve(top, importer, run, fromlist)

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        top = name.partition(".")[0] or (package or "").partition(".")[0]
        run = partial(self._plain_import_module, name, package)
        return self._resolve(top, sys._getframe(1).f_globals, run) if top in self.names else run()

    def _resolve(
        self,
        top: str,
        importer: Mapping[str, Any],
        run: Callable[[], ModuleType],
        fromlist: Sequence[str] | None = None,
    ) -> ModuleType:
        def attempt(*, own: bool) -> ModuleType:
            with self._showing(top, own=own):
                return run()

        if top in self._passed_over or not self._is_own(importer.get("__file__") or ""):
            return attempt(own=False)
        own, installed = partial(attempt, own=True), partial(attempt, own=False)
        module = import_own_or_installed(own, installed, fromlist)
        if self.hides(top):  # The bot's file failed to run, so do not run it at every import.
            self._passed_over.add(top)
        return module

    def _before_unpickling(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Load the bot's module that a pickle names, even if a library is reading the pickle."""
        if event == "pickle.find_class" and (top := arguments[0].partition(".")[0]) in self.names:
            with suppress(Exception, SystemExit), self._showing(top, own=True):
                self._plain_import_module(arguments[0])
