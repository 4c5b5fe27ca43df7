"""Launching bots on Windows. Use this module through `native.py`."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from croupier.launch.windows.job import Job

SYSTEM_VARIABLES = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "USERNAME"),
    *("PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"),
    *("INCLUDE", "LIB"),  # Where Microsoft's compiler and linker look.
)
VENV_PYTHON = "Scripts/python.exe"

# PATHEXT also lists scripts, such as .js, that only a shell can start.
_PROGRAM_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


def find_program(program: str, folder: Path, search_path: str) -> str | None:
    """Return the full path of a program, or None if there is none. Its suffix may be left out.

    `shutil.which` will not do. It searches our own folder, and adds no suffix to `./bot` before
    Python 3.12.
    """
    has_suffix = program.lower().endswith(_PROGRAM_SUFFIXES)
    names = [program] if has_suffix else [program + suffix for suffix in _PROGRAM_SUFFIXES]
    is_path = Path(program).name != program
    folders = [folder] if is_path or has_suffix else []
    if not is_path:
        folders += [Path(entry.strip('"')) for entry in search_path.split(os.pathsep) if entry]
    for path in (each / name for each in folders for name in names):
        if os.path.isfile(path):  # noqa: PTH113
            return str(path.absolute())
    # `go build -o bot` adds no suffix. A final dot tells Windows not to look for one.
    return f"{folder / program}." if is_path and _is_executable(folder / program) else None


def make_home(folder: str) -> dict[str, str]:
    """Return the environment variables that make a folder the home of a process."""
    roaming, local = Path(folder, "AppData", "Roaming"), Path(folder, "AppData", "Local")
    for each in (roaming, local):
        each.mkdir(parents=True, exist_ok=True)
    return {
        "HOME": folder,
        "USERPROFILE": folder,
        "APPDATA": str(roaming),
        "LOCALAPPDATA": str(local),
    }


def remove_tree(folder: str) -> None:
    """Remove a folder that a bot has written to, read-only files included."""

    def unprotect_and_retry(remove: Callable[..., object], path: str, _error: object) -> None:
        with suppress(OSError):
            Path(path).chmod(stat.S_IWRITE)
            if remove in (os.unlink, os.rmdir):
                remove(path)

    with suppress(RecursionError):
        shutil.rmtree(folder, onerror=unprotect_and_retry)


def start_supervisor(arguments: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a supervisor where Ctrl-C does not reach it. `options` are those of `Popen`."""
    # It is isolated, since a warning from a .pth file or PYTHONWARNINGS would spoil its report.
    paths = [str(Path(entry).absolute()) for entry in sys.path]
    script = f"import sys; sys.path += {paths}; import {__package__}.supervisor as it; it.main()"
    command = [sys.executable, "-I", "-S", "-c", script, *arguments]
    return subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)


def start_in_terminal(command: Sequence[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start a process that shares our terminal. It and its descendants end when we do."""
    return _job_for_life().start(command, env=env)


@cache
def _job_for_life() -> Job:
    return Job()


def _is_executable(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(2) == b"MZ"
    return False
