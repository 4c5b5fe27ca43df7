"""Writes the bots' folders of a handback, replacing an earlier handback but never any other file.

Each bot's folder has a receipt, which lists the files that were written there, with their hashes.
A file is replaced or deleted only if the receipt has its folder, its name and its present hash. A
file that the organiser has added or edited is therefore safe, and so is a renamed copy of a folder.
"""

import hashlib
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from croupier.errors import InputError

_RECEIPT = ".croupier-handback"


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """Yield a temporary folder, whose subfolders are moved into `out` if the body succeeds."""
    try:
        if os.path.lexists(out) and not (out.is_dir() and _is_usable(out)):
            raise InputError(f"{out} is already there; name a new or empty folder")
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=out) as draft:
            yield Path(draft)
            _move_in(list(Path(draft).iterdir()), out)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(
            f"{out}: {reason}; check its permissions and the free disk space,"
            " or name another folder"
        ) from error


def _is_usable(out: Path) -> bool:
    return not any(out.iterdir()) or any(map(_receipt_of, out.iterdir()))


def _move_in(drafts: Collection[Path], out: Path) -> None:
    """Replace the earlier handback. Whenever this is killed, a later run can still finish it."""
    earlier = [folder for folder in out.iterdir() if _receipt_of(folder)]
    replaceable = {file for folder in earlier for file in _unchanged_files(folder)}
    for draft in drafts:
        _check_way_is_clear(draft, out / draft.name, replaceable)
        lines = [b"%b  %b\n" % (_hash(file), _name(file)) for file in sorted(draft.iterdir())]
        (draft / _RECEIPT).write_bytes(b"".join(lines))
    for file in replaceable:
        file.unlink()
    for folder in set(earlier) - {out / draft.name for draft in drafts}:
        (folder / _RECEIPT).unlink()
        if not any(folder.iterdir()):
            folder.rmdir()
    for draft in drafts:
        if (folder := out / draft.name).exists():
            (draft / _RECEIPT).replace(folder / _RECEIPT)
            for file in list(draft.iterdir()):
                file.rename(folder / file.name)
        else:
            draft.rename(folder)


def _check_way_is_clear(draft: Path, folder: Path, replaceable: Collection[Path]) -> None:
    is_folder = _is_real_folder(folder)
    paths = [folder / file.name for file in draft.iterdir()] if is_folder else [folder]
    for path in paths:
        if os.path.lexists(path) and path not in replaceable:
            raise InputError(f"{path} is not from a handback, or has been edited; move it away")


def _receipt_of(folder: Path) -> dict[bytes, bytes]:
    """Return the hashes of the files that a handback wrote in this folder, by `_name`."""
    if not _is_real_folder(folder) or not (folder / _RECEIPT).is_file():
        return {}
    entries = (line.partition(b"  ") for line in (folder / _RECEIPT).read_bytes().splitlines())
    prefix = os.fsencode(folder.name) + b"/"
    return {name: hash for hash, _, name in entries if name.startswith(prefix)}


def _unchanged_files(folder: Path) -> Iterator[Path]:
    hashes = _receipt_of(folder)
    for file in folder.iterdir():
        is_listed = _name(file) in hashes and file.is_file() and not file.is_symlink()
        if is_listed and _hash(file) == hashes[_name(file)]:
            yield file


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _name(file: Path) -> bytes:
    return os.fsencode(f"{file.parent.name}/{file.name}")


def _hash(file: Path) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest().encode()
