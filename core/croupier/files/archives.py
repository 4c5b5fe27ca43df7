"""Safely unpacking an untrusted zip or tar file."""

import importlib
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import IO, cast

from croupier.errors import InputError
from croupier.files.quota import CHUNK_BYTES, MAX_DEPTH, Quota
from croupier.text import printable

_SUFFIX = re.compile(r"(?i)(?<=.)(\.tar)?\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|7z|rar|zst)$")

# The first bytes of a file decide its format, because people rename archives.
_TAR_MODULES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_UNSUPPORTED = {b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR", b"\x28\xb5\x2f\xfd": "Zstandard"}
_ZIP_MODULES = {zipfile.ZIP_BZIP2: "bz2", zipfile.ZIP_LZMA: "lzma"}

_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_DAMAGE: tuple[type[Exception], ...] = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error),
    *(EOFError, RuntimeError, ValueError, IndexError, OSError),
)
with suppress(ImportError):  # Python can be built without it.
    from lzma import LZMAError

    _DAMAGE += (LZMAError,)


def is_archive(path: Path) -> bool:
    """Tell whether a path is a file that is named like an archive, even one that we cannot read."""
    return bool(_SUFFIX.search(path.name)) and path.is_file()


def stem_of(path: Path) -> str:
    """Return a file's name without its suffix, where `.tar.gz` and the like count as one."""
    return _SUFFIX.sub("", path.name) if _SUFFIX.search(path.name) else path.stem


def unpack_archive(path: Path, folder: Path) -> None:
    """Unpack an archive into an empty folder. The caller must check where its links lead."""
    Quota().count(path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        if kind := _look_up(start, _UNSUPPORTED):
            raise InputError(f"{kind} archives are not unpacked; hand in a zip file or a folder")
        module = _look_up(start, _TAR_MODULES)
        is_tar = module or start[257:262] == b"ustar"
        is_zip = start.startswith(b"PK\3\4") or (path.suffix.lower() == ".zip" and not is_tar)
        try:
            if is_zip:
                _unzip(file, _Destination(folder))
            else:
                with _decompressor(module).open(file) if module else file as stream:
                    _untar(stream, _Destination(folder))
        except _DAMAGE as error:
            if getattr(error, "errno", None):  # gzip and bz2 report damage without a number.
                raise
            kind, reason = "zip" if is_zip else "tar", printable(str(error), 100)
            raise InputError(f"it is not a valid {kind} file ({reason}); pack it again") from None


def _look_up(start: bytes, formats: dict[bytes, str]) -> str | None:
    return next((name for magic, name in formats.items() if start.startswith(magic)), None)


def _decompressor(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"it needs the module `{module}`, which this Python was built without;"
            " hand in an ordinary zip file or a .tar.gz"
        ) from None


class _Destination:
    """The folder that an archive is unpacked into. It keeps entries inside, and within limits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._quota = Quota()
        self._folders = {self._folder}
        self._links: dict[Path, str] = {}

    def path_for(self, name: str) -> Path:
        """Return the place for an entry, or raise InputError if it lies outside."""
        given = PureWindowsPath(unicodedata.normalize("NFC", name))  # It splits at both / and \.
        # Store names as UTF-8, whatever the locale.
        parts = [os.fsdecode(part.encode(errors="surrogateescape")) for part in given.parts]
        # On Windows, a part such as `C:x` or `NUL` leads elsewhere too.
        path = Path(os.path.abspath(self._folder.joinpath(*parts)))  # noqa: PTH100
        is_inside = path.is_relative_to(self._folder) and not given.anchor and ".." not in parts
        if not is_inside or len(parts) > MAX_DEPTH:
            raise InputError(
                f"`{printable(name, 100)}` would be unpacked outside it or too deep; pack it again"
            )
        return path

    def add_folder(self, name: str) -> None:
        if name.strip("/"):  # Dropbox adds an entry `/` for the archive's own top.
            self._make_folders(self.path_for(name))

    def add_file(self, name: str, content: IO[bytes]) -> None:
        path = self.path_for(name)
        self._make_folders(path.parent)
        self._quota.write(content, path)

    def add_link(self, name: str, target: str) -> None:
        path = self.path_for(name)
        self._make_folders(path.parent)
        self._links[path] = target

    def create_links(self) -> None:
        """Create the symbolic links. This comes last, so that nothing is written through one."""
        for path, target in self._links.items():
            if path.parent.resolve() != path.parent:
                raise InputError(f"`{printable(path.name, 100)}` is inside a link; pack it again")
            path.symlink_to(target)

    def _make_folders(self, path: Path) -> None:
        new = {each for each in (path, *path.parents) if self._folder in each.parents}
        self._quota.count(files=len(new - self._folders))
        self._folders |= new
        path.mkdir(parents=True, exist_ok=True)


def _unzip(file: IO[bytes], destination: _Destination) -> None:
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        Quota().count(files=len(entries))
        Quota().count(sum(entry.file_size for entry in entries))
        for name, entry in {_name_in_zip(entry): entry for entry in entries}.items():
            if entry.flag_bits & _ENCRYPTED_FLAG:
                raise InputError("it has a password; zip it again without one")
            if name.endswith(("/", "\\")):
                destination.add_folder(name)
                continue
            if module := _ZIP_MODULES.get(entry.compress_type):
                _decompressor(module)
            with archive.open(entry) as content:
                if stat.S_ISLNK(entry.external_attr >> 16):
                    destination.add_link(name, os.fsdecode(content.read(4096)))
                else:
                    destination.add_file(name, content)
    destination.create_links()


def _name_in_zip(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag.
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _untar(file: IO[bytes], destination: _Destination) -> None:
    stream, entries = _LimitedStream(file), Quota()
    with tarfile.TarFile(fileobj=cast("IO[bytes]", stream), encoding="utf-8") as archive:
        for entry in archive:
            entries.count(files=1)
            if entry.isdir():
                destination.add_folder(entry.name)
            elif entry.issym():
                destination.add_link(entry.name, entry.linkname)
            elif entry.islnk():  # A hard link repeats an earlier entry.
                with destination.path_for(entry.linkname).open("rb") as content:
                    destination.add_file(entry.name, content)
            elif entry.isfile() and (member := archive.extractfile(entry)):
                destination.add_file(entry.name, member)
        stream.seek(archive.offset)
    # tarfile takes a damaged or missing header for the end, which should be a block of zeros.
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it is damaged or cut short")
    while stream.read(CHUNK_BYTES):  # A decompressor verifies its checksum at the end.
        pass
    destination.create_links()


class _LimitedStream:
    """A decompressed tar file, whose headers and skipped parts count towards the limits too."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.tell = file.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * CHUNK_BYTES:  # tarfile reads a header whole, whatever its size.
            raise ValueError("a header is too long")
        Quota().count(self.tell())
        return self._file.read(size)

    def seek(self, position: int) -> int:
        if position < self.tell() - tarfile.BLOCKSIZE:
            raise ValueError("an entry points backwards")
        Quota().count(position)
        return self._file.seek(position)
