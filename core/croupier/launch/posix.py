"""Launching bots on Linux and macOS. Use this module through `native.py`."""

import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from croupier.launch import supervisor
from croupier.system import IS_LINUX, end_with_parent

SYSTEM_VARIABLES: tuple[str, ...] = ()
VENV_PYTHON = "bin/python"

remove_tree = supervisor.remove_tree


def find_program(program: str, folder: Path, search_path: str) -> str | None:
    """Return the name by which a program can be started from `folder`, or None if it cannot be."""
    found = shutil.which(str(folder / program) if "/" in program else program, path=search_path)
    return found and program  # The sandbox has the folder at another path.


def make_home(folder: str) -> dict[str, str]:
    """Return the environment variables that make a folder the home of a process."""
    return {"HOME": folder}


def start_supervisor(arguments: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a supervisor where Ctrl-C does not reach it. `options` are those of `Popen`."""
    command = [sys.executable, "-I", "-S", supervisor.__file__, *arguments]
    return subprocess.Popen(command, start_new_session=True, **options)


def start_in_terminal(command: Sequence[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start a process that shares our terminal. On Linux, it ends if this process is killed."""
    return subprocess.Popen(command, env=env, preexec_fn=end_with_parent if IS_LINUX else None)
