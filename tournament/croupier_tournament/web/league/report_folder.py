"""Writes a report to a folder, replacing an earlier report but never any other file.

A file in the folder lists the files that belong to the report.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from croupier.errors import InputError
from croupier.files.reading import file_error

_FILE_LIST = ".croupier-report"


def check_report_folder(folder: Path) -> None:
    """Refuse a folder that has files other than dotfiles, unless it holds an earlier report."""
    with _reporting_file_errors(folder):
        visible = os.path.lexists(folder) and any(f.name[0] != "." for f in folder.iterdir())
        if visible and not (folder / _FILE_LIST).is_file():
            raise InputError(f"{folder} holds other files; give --out a new or empty folder")


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a report's files, after deleting all of an earlier report's.

    No earlier file is kept, because it may hold old results, or names that are now meant to be
    anonymous.
    """
    listed = folder / _FILE_LIST
    with _reporting_file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        earlier = set(listed.read_text(errors="replace").split() if listed.is_file() else ())
        present = {file.name for file in folder.iterdir()}
        if clash := sorted(present.intersection(files) - earlier):
            raise InputError(f"{folder / clash[0]} is not from a report; move it away")
        for name in present & earlier:
            (folder / name).unlink()
        listed.write_text("".join(f"{name}\n" for name in files))
        for name, content in files.items():
            (folder / name).write_bytes(content)


@contextmanager
def _reporting_file_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise file_error(folder, error) from error
