"""Writing a report over an earlier one, and over nothing else."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from croupier.errors import InputError
from croupier.files.reading import file_error

_MANIFEST = ".croupier-report"


def check_free(folder: Path) -> None:
    """Refuse a folder that holds somebody's files, unless a report was written there before."""
    with _reporting(folder):
        visible = os.path.lexists(folder) and any(f.name[0] != "." for f in folder.iterdir())
        if visible and not (folder / _MANIFEST).is_file():
            raise InputError(f"{folder} holds other files; give --out a new or empty folder")


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the earlier report's files. None stays, since it may hold names or old results."""
    manifest = folder / _MANIFEST
    with _reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        earlier = set(manifest.read_text(errors="replace").split() if manifest.is_file() else ())
        present = {file.name for file in folder.iterdir()}
        if clash := sorted(present.intersection(files) - earlier):
            raise InputError(f"{folder / clash[0]} is not from a report; move it away")
        for name in present & earlier:
            (folder / name).unlink()
        manifest.write_text("".join(f"{name}\n" for name in files))
        for name, content in files.items():
            (folder / name).write_bytes(content)


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise file_error(folder, error) from error
