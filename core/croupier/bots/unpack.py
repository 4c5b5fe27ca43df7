"""Safely copying an untrusted submission, which may be a file, a folder or an archive."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from croupier.bots.layout import LeaveOut, children, find_root, is_real_folder
from croupier.errors import InputError
from croupier.files.archives import is_archive, unpack_archive
from croupier.files.quota import MAX_DEPTH, Quota
from croupier.text import printable

_MAX_NESTED_ARCHIVES = 3


def copy_submission(source: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Copy a file, a folder or an archive into `copy`, and return each file's hash by its path.

    Folders and archives that only wrap the bot are stripped.
    """
    if os.path.realpath(source) != str(source):
        raise InputError("it is a link; hand in the files themselves")
    if source.is_dir():
        source = find_root(source, leave_out)
    elif not source.is_file():
        raise InputError("it is not a file or a folder")
    elif not is_archive(source):
        with source.open("rb") as file:
            return {source.name: Quota().write(file, copy / source.name)}
    with ExitStack() as stack:
        for _ in range(_MAX_NESTED_ARCHIVES):
            if is_archive(source):
                unpacked = Path(stack.enter_context(TemporaryDirectory(dir=copy.parent)))
                unpack_archive(source, unpacked)
                source = find_root(unpacked, leave_out)
        if is_archive(source):
            raise InputError("it is packed too many times over; hand in the innermost archive")
        return copy_folder(source, copy, leave_out)


def copy_folder(folder: Path, copy: Path, leave_out: LeaveOut) -> dict[str, str]:
    """Copy a folder into the empty folder `copy`, and return each file's hash by its path there."""
    quota, digests = Quota(), {}
    for path in walk(folder, leave_out, quota):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            (copy / name).symlink_to(relative := link_target(path, folder))
            digests[name] = f"link to {relative}"
        elif path.is_dir():
            (copy / name).mkdir()
        elif path.is_file():
            with path.open("rb") as file:
                digests[name] = quota.write(file, copy / name)
    return digests


def link_target(link: Path, folder: Path) -> str:
    """Return the relative path that a link leads to, or raise InputError if it leaves `folder`."""
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(folder):
        shown = printable(link.relative_to(folder).as_posix(), 100)
        raise InputError(f"`{shown}` is a link to something outside it; remove it")
    return os.path.relpath(target, link.parent)


def walk(folder: Path, leave_out: LeaveOut, quota: Quota, depth: int = 0) -> Iterator[Path]:
    """Yield the files, folders and links of a bot, in order and without following links."""
    if depth > MAX_DEPTH:
        raise InputError(f"its folders are more than {MAX_DEPTH} deep; flatten them")
    paths = children(folder, leave_out)
    quota.count(files=len(paths))
    for path in paths:
        yield path
        if is_real_folder(path):
            yield from walk(path, leave_out, quota, depth + 1)
