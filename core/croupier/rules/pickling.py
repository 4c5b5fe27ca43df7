"""Pickling what `pickle` alone cannot: closures, classes made at run time, and plugin files.

Users' pickles name the public classes and functions of this module, so they must keep their names.
"""

import io
import pickle
import sys
from collections.abc import Sequence
from types import CellType, FunctionType
from typing import Any, NamedTuple

import cloudpickle

from croupier.rules.plugin_module import PluginModule


class Packed(NamedTuple):
    """A value in a form that any pickler can carry."""

    modules: tuple[PluginModule, ...]
    """The single-file plugins that `data` refers to. Unpickling them loads them."""
    data: bytes


def pack(value: object, outside: Sequence[object] = ()) -> Packed:
    """Pack a value with cloudpickle, leaving out the objects in `outside`."""
    pickler = _Pickler(file := io.BytesIO(), outside)
    pickler.dump(value)
    return Packed(tuple(pickler.modules), file.getvalue())


def unpack(packed: Packed, outside: Sequence[object] = ()) -> Any:
    """Rebuild a packed value, with the objects in `outside` in place of those left out."""
    return _Unpickler(io.BytesIO(packed.data), outside).load()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, outside: Sequence[object]) -> None:
        super().__init__(file)
        self.modules: list[PluginModule] = []
        self._outside = {id(each): index for index, each in enumerate(outside)}
        self._cells: dict[int, CellType] = {}

    def persistent_id(self, value: object) -> int | None:
        return self._outside.get(id(value))

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType):
            module = sys.modules.get(value.__module__)
            if isinstance(module, PluginModule) and module not in self.modules:
                self.modules.append(module)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not (isinstance(value, FunctionType) and value.__closure__):
            return reduced
        # cloudpickle gives each function new cells, so two closures would stop sharing a variable.
        make, (*arguments, _), *rest = reduced
        cells = tuple(self._cells.setdefault(id(cell), CellType()) for cell in value.__closure__)
        return make, (*arguments, cells), *rest


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, outside: Sequence[object]) -> None:
        super().__init__(file)
        self._outside = outside

    def persistent_load(self, index: int) -> object:
        return self._outside[index]
