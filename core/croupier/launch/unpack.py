"""Copying a file, a folder or a zip file that someone handed in, and trusting none of it."""

import hashlib
import lzma
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, TypeAlias

from croupier.errors import InputError
from croupier.text import printable

LeaveOut: TypeAlias = Callable[[Path], bool]

MAX_BYTES = 500_000_000
MAX_FILES = 50_000
MAX_DEPTH = 50

_CLUTTER = frozenset({"__MACOSX", "__pycache__", ".git", ".DS_Store", "Thumbs.db", "desktop.ini"})
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def is_clutter(path: Path) -> bool:
    """Tell whether a tool left this behind. A virtual environment works only where it was made."""
    return path.name in _CLUTTER or path.name[:2] == "._" or os.path.exists(path / "pyvenv.cfg")


def copy_submission(source: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Like `copy_folder`, for a file or a zip file too, and without any wrapping folders."""
    if os.path.realpath(source) != str(source):
        raise InputError("it is a link; hand in the files themselves")
    if source.is_dir():
        return copy_folder(_unwrapped(source, leave_out), copy, leave_out)
    if not source.is_file():
        raise InputError("it is not a file or a folder")
    with source.open("rb") as file:
        if source.suffix.lower() != ".zip":
            return {source.name: _Budget().write(file, copy / source.name)}
        with TemporaryDirectory(dir=copy.parent) as unpacked:
            _unzip(file, Path(unpacked))
            return copy_folder(_unwrapped(Path(unpacked), leave_out), copy, leave_out)


class _Budget:
    """Refuses a submission as soon as it is seen to be too large."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def count(self, size: int = 0, files: int = 0) -> None:
        self._bytes += size
        self._files += files
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            limit = f"{MAX_FILES:,} files" if files else f"{MAX_BYTES // 10**6:,} MB"
            raise InputError(f"it is over the limit of {limit}; leave out what its build makes")

    def write(self, source: IO[bytes], path: Path) -> str:
        digest = hashlib.sha256()
        with path.open("wb") as file:
            while chunk := source.read(2**20):
                self.count(len(chunk))
                digest.update(chunk)
                file.write(chunk)
        path.chmod(0o755)  # Windows and most zip programs forget which files are programs.
        return digest.hexdigest()


def copy_folder(folder: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Fill an empty folder, and return the hash of each file by its path there."""
    budget, digests = _Budget(), {}
    for path in _walk(folder, leave_out, budget):
        name = path.relative_to(folder)
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(folder):
                raise InputError(f"{_shown(name)} is a link to something outside it; remove it")
            (copy / name).symlink_to(way := os.path.relpath(target, path.parent))
            digests[str(name)] = f"link to {way}"
        elif path.is_dir():
            (copy / name).mkdir()
        elif path.is_file():
            with path.open("rb") as file:
                digests[str(name)] = budget.write(file, copy / name)
    return digests


def _unwrapped(folder: Path, leave_out: LeaveOut) -> Path:
    while len(only := _children(folder, leave_out)) == 1 and _is_real_folder(only[0]):
        folder = only[0]
    return folder


def _is_real_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _children(folder: Path, leave_out: LeaveOut) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not (is_clutter(path) or leave_out(path)))


def _walk(folder: Path, leave_out: LeaveOut, budget: _Budget, depth: int = 0) -> Iterator[Path]:
    if depth > MAX_DEPTH:
        raise InputError(f"its folders are more than {MAX_DEPTH} deep; flatten them")
    children = _children(folder, leave_out)
    budget.count(files=len(children))
    for path in children:
        yield path
        if _is_real_folder(path):
            yield from _walk(path, leave_out, budget, depth + 1)


def _unzip(file: IO[bytes], folder: Path) -> None:
    budget, links = _Budget(), {}
    _Budget().count(os.fstat(file.fileno()).st_size)
    try:
        with zipfile.ZipFile(file) as archive:
            _Budget().count(files=len(archive.infolist()))
            entries = {folder / _name_in_zip(entry): entry for entry in archive.infolist()}
            _Budget().count(sum(entry.file_size for entry in entries.values()))
            _Budget().count(files=len({above for path in entries for above in path.parents}))
            for path, entry in entries.items():
                if entry.flag_bits & _ENCRYPTED_FLAG:
                    raise InputError("it has a password; zip it again without one")
                path.parent.mkdir(parents=True, exist_ok=True)
                if entry.filename.endswith(("/", "\\")):
                    path.mkdir(exist_ok=True)
                    continue
                with archive.open(entry) as content:
                    if stat.S_ISLNK(entry.external_attr >> 16):
                        links[path] = os.fsdecode(content.read(4096))
                    else:
                        budget.write(content, path)
        # Links come last, and every folder is made by then, so nothing is written through one.
        for path, target in links.items():
            path.symlink_to(target)
    except _BAD_ZIP as error:
        said = printable(str(error), 100)
        raise InputError(f"it is not a sound zip file ({said}); zip it again") from None


def _name_in_zip(entry: zipfile.ZipInfo) -> Path:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            name = name.encode("cp437").decode()
    path = PureWindowsPath(unicodedata.normalize("NFC", name))  # It splits at both / and \.
    if path.anchor or ".." in path.parts or len(path.parts) > MAX_DEPTH:
        raise InputError(f"{_shown(name)} would be unpacked outside it or too deep; zip it again")
    return Path(*(os.fsdecode(part.encode()) for part in path.parts))  # Whatever the locale.


def _shown(name: object) -> str:
    return f"`{printable(str(name), 100)}`"
