"""Importing a trusted bot's files into the host's process, where other bots have the same names.

Each bot's files go in a package with a made-up name. They have an `__import__` of their own, which
turns `import tune` into an import from that package, so it works at any time and affects nobody
else.
"""

import builtins
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from croupier.files.program_layout import (
    ProgramLayout,
    imports_itself,
    is_installed,
    is_reserved,
    module_file,
)
from croupier.files.python_modules import (
    MADE_UP_NAME,
    MADE_UP_PACKAGE,
    Alias,
    fall_back_to,
    import_own_or_installed,
    made_up_name,
    package_spec,
    stand_in_for_main,
)


def load_trusted(file: Path) -> ModuleType:
    """Run a trusted bot's main file afresh, and return its module."""
    modules = _TrustedModules(file.resolve())
    with modules.plain_names():
        return modules.main()


class _TrustedModules:
    """The finder and the `__import__` for one bot's files."""

    def __init__(self, file: Path) -> None:
        self._layout = layout = ProgramLayout(file, file.parent)
        self._name = made_up_name(file)
        self._package = f"{self._name}_package"
        self._top = layout.package or file.parent
        self._inner = ".".join([self._package, *file.parent.relative_to(self._top).parts])
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._main: ModuleType | None = None
        self._aliases: list[str] | None = None  # A list while the bot is loading.
        self._private_names: dict[str, str | None] = {}
        self._shared: set[str] = set()

        for name in [name for name in sys.modules if name.startswith(self._name)]:
            del sys.modules[name]
        earlier = [f for f in sys.meta_path if isinstance(f, type(self)) and f._name == self._name]
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if finder not in earlier)]

    def main(self) -> ModuleType:
        """Return the module of the bot's main file, which is run the first time."""
        layout, file = self._layout, str(self._layout.file)
        if self._main is None and layout.is_module:
            import_module(self._inner)  # An `__init__.py` may import the main file.
        if self._main is None:
            name = f"{self._inner}.{layout.name}"
            spec = spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
            assert spec is not None
            self._main = sys.modules[self._name] = module_from_spec(spec)
            vars(self._main).update(__name__=self._name, __builtins__=self._builtins)
            exec(compile(layout.source, file, "exec", dont_inherit=True), vars(self._main))
        return self._main

    @contextmanager
    def plain_names(self) -> Iterator[None]:
        """Let pickles find the bot's modules by their usual names, such as `bot`, in the block."""
        host_main, self._aliases = sys.modules["__main__"], []
        sys.modules["__main__"] = stand_in_for_main(self._layout.file, self.main)
        try:
            yield
        finally:
            sys.modules["__main__"] = host_main
            for name in self._aliases:
                sys.modules.pop(name, None)
            self._aliases = None

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        top, dot, rest = name.partition(".")
        if top == self._package:
            spec = PathFinder.find_spec(name, path) if rest else package_spec(name, self._top)
            return spec and self._with_own_import(spec)
        if self._aliases is None or top.startswith("__") or top in self._shared:
            return None
        if MADE_UP_NAME.fullmatch(name):
            private = f"{self._inner}.{self._layout.name}"
        elif not (private := self._private_name(top) or "") or top in self._shared:
            return None
        self._aliases.append(name)
        return Alias(partial(import_module, private + dot + rest)).spec(name)

    def _with_own_import(self, spec: ModuleSpec) -> ModuleSpec:
        if spec.origin == str(self._layout.file):
            return Alias(self.main).spec(spec.name)
        if isinstance(spec.loader, SourceFileLoader):
            top = spec.name.removeprefix(f"{self._inner}.")
            shadowed = top if top in self._shared else None
            spec.loader = _Loader(spec.name, spec.loader.path, self._builtins, shadowed)
        return spec

    def _private_name(self, top: str) -> str | None:
        """Return the name in the bot's package that a top-level name stands for, if any."""
        if top not in self._private_names:
            self._private_names[top] = None  # `is_installed` asks this finder too.
            self._private_names[top] = self._look_up(top)
        return self._private_names[top]

    def _look_up(self, top: str) -> str | None:
        layout, folder = self._layout, self._layout.file.parent
        if MADE_UP_PACKAGE.fullmatch(top):
            return self._package
        if is_reserved(top) or PathFinder.find_spec(top, [str(folder)]) is None:
            is_package = layout.package and top == layout.package.name and not is_installed(top)
            return self._package if is_package else None
        file = module_file(folder, top)
        if _is_installed_elsewhere(top, file):
            if layout.is_module or file is None or imports_itself(file):
                return None
            self._shared.add(top)
        return f"{self._inner}.{top}"

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        plain = partial(builtins.__import__, name, globals, locals, fromlist, level)
        top, dot, rest = name.partition(".")
        # C code, such as pickle's, passes a list, and then takes the module from `sys.modules`.
        if level or fromlist == [] or (private := self._private_name(top)) is None:
            return plain()

        def own() -> ModuleType:
            module = builtins.__import__(private + dot + rest, fromlist=fromlist)
            return module if fromlist else sys.modules[private]

        return import_own_or_installed(own, plain, fromlist) if top in self._shared else own()


def _is_installed_elsewhere(name: str, own_file: Path | None) -> bool:
    """Tell whether the host has a module of this name, other than the bot's own file.

    The host's `sys.path` may hold the bot's folder, or another bot's.
    """
    if name in sys.modules:
        return True
    origin = spec.origin if (spec := find_spec(name)) else None
    return origin is not None and Path(origin).resolve() != own_file


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: object, shadowed: str | None) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins
        self._shadowed = shadowed

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        if self._shadowed:
            fall_back_to(module, partial(import_module, self._shadowed))
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))
