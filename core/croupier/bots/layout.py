"""Finding the bot in a folder, whether it lies at the top, under `src`, or in an archive."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from croupier.errors import InputError
from croupier.files.archives import is_archive
from croupier.files.reading import read_bytes
from croupier.text import printable

LeaveOut: TypeAlias = Callable[[Path], bool]
"""Picks the paths in a folder that are not part of its bot."""

_IGNORED_NAMES = frozenset(
    {"__MACOSX", "__pycache__", ".git", ".DS_Store", "Thumbs.db", "desktop.ini"}
)
_SUPPORT_FOLDER = re.compile(r"(?i)\..*|tests?|docs?|examples?|build|dist|target|node_modules")
_SUPPORT_SCRIPT = re.compile(r"(?i)(setup|conftest|noxfile|tests?|test_.*|.*_test)\.py")
_PROJECT_FILES = ("pyproject.toml", "requirements.txt", "setup.py")
_SEARCH_DEPTH = 3


def keep_all(_: Path) -> bool:
    """Leave nothing out."""
    return False


def is_tool_artefact(path: Path) -> bool:
    """Return whether a path is a by-product of a tool, such as `.git`, and not part of a bot.

    That includes a virtual environment, which works only in the place where it was made.
    """
    return (
        path.name in _IGNORED_NAMES or path.name[:2] == "._" or os.path.exists(path / "pyvenv.cfg")
    )


def children(folder: Path, leave_out: LeaveOut) -> list[Path]:
    """List the entries of a folder that may be part of a bot."""
    return sorted(
        path for path in folder.iterdir() if not (is_tool_artefact(path) or leave_out(path))
    )


def is_real_folder(path: Path) -> bool:
    """Tell whether a path is a folder, and not a link to one."""
    return not path.is_symlink() and path.is_dir()


def find_root(folder: Path, leave_out: LeaveOut = keep_all) -> Path:
    """Return the folder that a bot runs from, or else the archive that holds the bot.

    It is `folder`, unless that only wraps the bot, alone or beside other things such as a report.
    """
    while len(only := children(folder, leave_out)) == 1 and is_real_folder(only[0]):
        folder = only[0]
    match _entry_files(folder, leave_out):
        case [entry] if entry.suffix.lower() == ".toml":
            return entry.parent
        case [entry]:
            return _project_around(entry, folder)
        case []:
            archives = [path for path in children(folder, leave_out) if is_archive(path)]
            if len(archives) == 1 and not archives[0].is_symlink():
                return archives[0]
    return folder


def find_entry_file(root: Path) -> Path:
    """Return a bot's `bot.toml` or main Python file. Raise InputError unless there is just one."""
    entries = _entry_files(root, keep_all)
    if len(entries) == 1:
        return entries[0]
    files = [path for level in _levels(root, keep_all) for path in level]
    archives = [path for path in files if path.parent == root and is_archive(path)]
    if any(path.stem.lower() == "bot" for path in entries) or len(archives) > 1:
        names = (path.relative_to(root).as_posix() for path in (entries or archives)[:3])
        shown = ", ".join(f"`{printable(name, 60)}`" for name in names)
        raise InputError(f"it could be any of {shown}; keep one, or add a bot.toml at the top")
    if notebook := next((path for path in files if is_notebook(path)), None):
        raise InputError(export_advice(notebook))
    has_python = any(path.suffix.lower() == ".py" for path in files)
    remedy = "call the main file bot.py" if has_python else "hand in Python, or add a bot.toml"
    raise InputError(f"there is no bot.py or bot.toml; {remedy}")


def is_notebook(path: Path) -> bool:
    """Tell whether a path is named like a Jupyter notebook."""
    return path.suffix.lower() == ".ipynb"


def export_advice(notebook: Path) -> str:
    """Say how to make a bot of a notebook."""
    name = printable(notebook.name, 60)
    return (
        f"`{name}` is a notebook; export it as bot.py, from its File menu"
        f' or with `jupyter nbconvert --to python --output bot "{name}"`'
    )


def _entry_files(folder: Path, leave_out: LeaveOut) -> list[Path]:
    """Return the best candidates for a bot's main file, so that one means that it is found."""
    levels = _levels(folder, leave_out)
    top = next(levels)
    scripts = [path for path in top if path.name.lower().endswith(".py")]
    if named := _named_bot(top):
        return named
    plain = [script for script in scripts if not _is_support(script)]
    if len(scripts) == 1 and plain:
        return scripts
    modules = []
    for level in levels:
        if named := _named_bot(level):
            return named
        modules += [path for path in level if _is_module_under(path, folder / "src")]
    return scripts if plain else modules or scripts


def _levels(folder: Path, leave_out: LeaveOut) -> Iterator[list[Path]]:
    """Yield the files in a folder, then those one folder down, and so on."""
    folders = [folder]
    for _ in range(_SEARCH_DEPTH + 1):
        paths = [path for each in folders for path in children(each, leave_out)]
        yield [path for path in paths if path.is_file()]
        folders = [p for p in paths if is_real_folder(p) and not _SUPPORT_FOLDER.fullmatch(p.name)]


def _named_bot(files: list[Path]) -> list[Path]:
    """Return each folder's `bot.toml`, or else its `bot.py`. Those under `src` hide the others."""
    by_folder = {
        path.parent: path
        for name in ("bot.py", "bot.toml")
        for path in files
        if path.name.lower() == name
    }
    found = list(by_folder.values())
    return [path for path in found if "src" in path.parts[-3:-1]] or found


def _is_support(script: Path) -> bool:
    """Tell whether a script is for packaging or testing, and neither is nor imports a bot."""
    if not _SUPPORT_SCRIPT.fullmatch(script.name):
        return False
    source = read_bytes(script)
    return not (b"def choose" in source or (b"src" in source and b"choose" in source))


def _is_module_under(path: Path, folder: Path) -> bool:
    is_module = path.suffix == ".py" and not path.name.startswith("_")
    return is_module and folder in path.parents and not _SUPPORT_SCRIPT.fullmatch(path.name)


def _project_around(entry: Path, top: Path) -> Path:
    """Return the innermost project that holds a Python file, or else its package's folder."""
    folders = [folder for folder in entry.parents if folder.is_relative_to(top)]
    projects = (
        folder
        for folder in folders
        if folder / "src" in folders or any((folder / name).exists() for name in _PROJECT_FILES)
    )
    plain = (folder for folder in folders if not (folder / "__init__.py").exists())
    return next(chain(projects, plain), top)
