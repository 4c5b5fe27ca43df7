"""A disk cache of solved games.

The cache only saves time, so a file that cannot be read counts as a miss, and a failure to write
one is ignored.
"""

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


def load(model: object, shape: tuple[int, ...]) -> Floats | None:
    """Return the cached probabilities for a model, or None. The model's `repr` is the key."""
    try:
        chances = np.frombuffer(_path(model).read_bytes(), "<f8").reshape(shape)
    except (OSError, ValueError):
        return None
    return chances if np.all((chances >= 0) & (chances <= 1)) else None


def save(model: object, chances: Floats) -> None:
    """Cache a model's probabilities. The write is atomic, so no process sees part of a file."""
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
