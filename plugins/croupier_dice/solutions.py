"""Solved games, kept on disk. The cache is only ever a short cut: any trouble with it is a miss."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Floats: TypeAlias = NDArray[np.float64]


def recall(model: object, shape: tuple[int, ...]) -> Floats | None:
    """Return the chances that were kept for a model, which its `repr` identifies."""
    try:
        chances = np.frombuffer(_path(model).read_bytes(), "<f8").reshape(shape)
    except (OSError, ValueError):
        return None
    return chances if np.all((chances >= 0) & (chances <= 1)) else None


def keep(model: object, chances: Floats) -> None:
    """Store chances. Other processes see the whole file or none."""
    path = _path(model)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(chances.astype("<f8").tobytes())
            draft.replace(path)


def _path(model: object) -> Path:
    folder = Path(os.environ.get("CROUPIER_CACHE") or user_cache_path("croupier"))
    return folder / "solutions" / hashlib.sha256(repr(model).encode()).hexdigest()
