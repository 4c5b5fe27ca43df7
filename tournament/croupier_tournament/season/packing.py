"""Making one file of a bot, so that it can be uploaded and stored.

`croupier submit` runs this on bot authors' computers, so it imports nothing heavy.
"""

import io
import os
import stat
import zipfile
from pathlib import Path
from typing import NamedTuple

from croupier.bots.unpack import link_target, walk
from croupier.errors import InputError, errors_at
from croupier.files.quota import CHUNK_BYTES, Quota
from croupier.files.reading import file_error
from croupier.text import printable
from croupier_tournament.store.paths import RESULT_PATTERNS

_UNIX = 3


class Package(NamedTuple):
    """A bot as one file. The suffix of `file_name` tells source code from an archive."""

    file_name: str
    content: bytes


class TooLargeError(InputError):
    """A package that is over the limit on size."""


def pack(path: Path, most_bytes: int) -> Package:
    """Return a file as it is, or a folder as `bot.zip`, in at most `most_bytes` bytes.

    The same files always give the same zip, so that a bot handed in twice is recognised.
    """
    try:
        is_file = stat.S_ISREG(path.stat().st_mode)
        with errors_at(printable(str(path))):
            if is_file:
                return Package(path.name, read_within(path, most_bytes))
            if not path.is_dir():
                raise InputError("it is not a file or a folder; check the path")
            return pack_folder(path, most_bytes)
    except (OSError, ValueError) as error:
        failed = Path(printable(str(getattr(error, "filename", None) or path)))
        raise file_error(failed, error) from error


def read_within(path: Path, most_bytes: int) -> bytes:
    """Return a file's content, unless it is over the limit. The error does not name the file."""
    check_size(path.stat().st_size, most_bytes)
    return path.read_bytes()


def pack_folder(folder: Path, most_bytes: int) -> Package:
    """Zip a folder without the by-products of tools, and stop once the zip is over the limit."""
    folder, packed, quota = folder.resolve(), io.BytesIO(), Quota()
    paths = {path.relative_to(folder).as_posix(): path for path in walk(folder, _is_output, quota)}
    if not any(path.is_file() for path in paths.values()):
        raise InputError("the folder has no files; put the bot in it")
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(paths.items()):
            if path.is_symlink():
                target = Path(link_target(path, folder)).as_posix()
                archive.writestr(_entry(name, stat.S_IFLNK | 0o777), os.fsencode(target))
            elif path.is_dir():
                archive.writestr(_entry(f"{name}/", stat.S_IFDIR | 0o755), b"")
            elif path.is_file():
                status = path.stat()
                quota.count(status.st_size)
                mode = stat.S_IFREG | (0o755 if status.st_mode & stat.S_IXUSR else 0o644)
                with path.open("rb") as file, archive.open(_entry(name, mode), "w") as entry:
                    while chunk := file.read(CHUNK_BYTES):
                        entry.write(chunk)
                        check_size(packed.tell(), most_bytes)
    check_size(packed.tell(), most_bytes)
    return Package("bot.zip", packed.getvalue())


def check_size(size: int, most_bytes: int) -> None:
    """Raise InputError if a package of `size` bytes is over the limit."""
    if size > most_bytes:
        limit = f"{most_bytes / 10**6:,g} MB" if most_bytes >= 10**6 else f"{most_bytes:,} bytes"
        raise TooLargeError(f"it is over the limit of {limit}; leave out its build output and data")


def _is_output(path: Path) -> bool:
    """Tell whether a path is the result of a league file beside it, or is tagged as a cache.

    pytest, mypy, ruff and Cargo all tag theirs. Any other database may be the bot's own data.
    """
    if any(map(path.match, RESULT_PATTERNS)):
        league_file = path.with_name(path.name.removesuffix(".lock")).with_suffix(".toml")
        return league_file.name != "bot.toml" and os.path.exists(league_file)
    return os.path.exists(path / "CACHEDIR.TAG")


def _entry(name: str, mode: int) -> zipfile.ZipInfo:
    """Describe an entry with zip's earliest date, and in the same way on every system."""
    entry = zipfile.ZipInfo(os.fsencode(name).decode(errors="replace"))
    entry.create_system, entry.external_attr = _UNIX, mode << 16
    entry.compress_type = zipfile.ZIP_DEFLATED if stat.S_ISREG(mode) else zipfile.ZIP_STORED
    return entry
