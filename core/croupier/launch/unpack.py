"""Safely copying an untrusted submission, which may be a file, a folder or a zip file."""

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

_IGNORED_NAMES = frozenset(
    {"__MACOSX", "__pycache__", ".git", ".DS_Store", "Thumbs.db", "desktop.ini"}
)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def is_tool_artefact(path: Path) -> bool:
    """Return whether a path is a by-product of a tool, such as `.git`, and not part of a bot.

    That includes a virtual environment, which works only in the place where it was made.
    """
    return (
        path.name in _IGNORED_NAMES or path.name[:2] == "._" or os.path.exists(path / "pyvenv.cfg")
    )


def copy_submission(source: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Copy a file, a folder or a zip file into `copy`, and return each file's hash by its path.

    Outer folders that hold nothing but one other folder are stripped.
    """
    if os.path.realpath(source) != str(source):
        raise InputError("it is a link; hand in the files themselves")
    if source.is_dir():
        return copy_folder(_strip_outer_folders(source, leave_out), copy, leave_out)
    if not source.is_file():
        raise InputError("it is not a file or a folder")
    with source.open("rb") as file:
        if source.suffix.lower() != ".zip":
            return {source.name: _Quota().write(file, copy / source.name)}
        with TemporaryDirectory(dir=copy.parent) as unpacked:
            _unzip(file, Path(unpacked))
            return copy_folder(_strip_outer_folders(Path(unpacked), leave_out), copy, leave_out)


class _Quota:
    """Counts a submission's bytes and files, and raises InputError as soon as it is too large."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def count(self, size: int = 0, files: int = 0) -> None:
        self._bytes += size
        self._files += files
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            limit = f"{MAX_FILES:,} files" if files else f"{MAX_BYTES // 10**6:,} MB"
            raise InputError(f"it is over the limit of {limit}; leave out its build output")

    def write(self, source: IO[bytes], path: Path) -> str:
        digest = hashlib.sha256()
        with path.open("wb") as file:
            while chunk := source.read(2**20):
                self.count(len(chunk))
                digest.update(chunk)
                file.write(chunk)
        path.chmod(0o755)  # Windows and most zip programs lose the executable bit.
        return digest.hexdigest()


def copy_folder(folder: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Copy a folder into the empty folder `copy`, and return each file's hash by its path there."""
    quota, digests = _Quota(), {}
    for path in _walk(folder, leave_out, quota):
        name = path.relative_to(folder)
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(folder):
                raise InputError(f"{_quoted(name)} is a link to something outside it; remove it")
            (copy / name).symlink_to(relative := os.path.relpath(target, path.parent))
            digests[str(name)] = f"link to {relative}"
        elif path.is_dir():
            (copy / name).mkdir()
        elif path.is_file():
            with path.open("rb") as file:
                digests[str(name)] = quota.write(file, copy / name)
    return digests


def _strip_outer_folders(folder: Path, leave_out: LeaveOut) -> Path:
    while len(only := _children(folder, leave_out)) == 1 and _is_real_folder(only[0]):
        folder = only[0]
    return folder


def _is_real_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _children(folder: Path, leave_out: LeaveOut) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not (is_tool_artefact(path) or leave_out(path))
    )


def _walk(folder: Path, leave_out: LeaveOut, quota: _Quota, depth: int = 0) -> Iterator[Path]:
    if depth > MAX_DEPTH:
        raise InputError(f"its folders are more than {MAX_DEPTH} deep; flatten them")
    children = _children(folder, leave_out)
    quota.count(files=len(children))
    for path in children:
        yield path
        if _is_real_folder(path):
            yield from _walk(path, leave_out, quota, depth + 1)


def _unzip(file: IO[bytes], folder: Path) -> None:
    quota, links = _Quota(), {}
    _Quota().count(os.fstat(file.fileno()).st_size)
    try:
        with zipfile.ZipFile(file) as archive:
            _Quota().count(files=len(archive.infolist()))
            entries = {folder / _name_in_zip(entry): entry for entry in archive.infolist()}
            _Quota().count(sum(entry.file_size for entry in entries.values()))
            _Quota().count(files=len({parent for path in entries for parent in path.parents}))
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
                        quota.write(content, path)
        # Create symbolic links after every file and folder, so that nothing is written through one.
        for path, target in links.items():
            path.symlink_to(target)
    except _BAD_ZIP as error:
        reason = printable(str(error), 100)
        raise InputError(f"it is not a valid zip file ({reason}); zip it again") from None


def _name_in_zip(entry: zipfile.ZipInfo) -> Path:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag.
            name = name.encode("cp437").decode()
    path = PureWindowsPath(unicodedata.normalize("NFC", name))  # It splits at both / and \.
    if path.anchor or ".." in path.parts or len(path.parts) > MAX_DEPTH:
        raise InputError(f"{_quoted(name)} would be unpacked outside it or too deep; zip it again")
    # Store names as UTF-8, whatever the locale.
    return Path(*(os.fsdecode(part.encode()) for part in path.parts))


def _quoted(name: object) -> str:
    return f"`{printable(str(name), 100)}`"
