"""Repairing scripts that were saved on Windows, or that lost their executable bit."""

import codecs
import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from croupier.bots.command import Command
from croupier.files.reading import MAX_SOURCE_BYTES

_SHELLS = frozenset({"sh", "bash", "dash", "zsh"})


def needs_repair(folder: Path, commands: Iterable[Command]) -> bool:
    """Tell whether some commands run a file in `folder` that cannot be run as it is."""
    programs = [folder / words[0] for words in commands if "/" in words[0]]
    scripts = [*programs, *_given_to_a_shell(folder, commands)]
    own = [path for path in scripts if path.is_relative_to(folder) and _is_plain_file(path)]
    return any(
        _repaired(path, is_script=path not in programs)
        or (path in programs and not os.access(path, os.X_OK))
        for path in own
    )


def repair_scripts(copy: Path, names: Iterable[str], commands: Iterable[Command]) -> list[str]:
    """Rewrite the scripts among some files as UTF-8 with LF line ends. Return those that changed.

    A script is a file that begins with `#!`, is named `.sh`, or is given to a shell by a command.
    """
    scripts, changed = _given_to_a_shell(copy, commands), []
    for name in names:
        path = copy / name
        if _is_plain_file(path) and (text := _repaired(path, is_script=path in scripts)):
            path.write_bytes(text)
            changed.append(name)
    return changed


def _given_to_a_shell(folder: Path, commands: Iterable[Command]) -> list[Path]:
    shell_commands = [words for words in commands if PurePath(words[0]).name in _SHELLS]
    arguments = [[word for word in words[1:] if word[:1] != "-"] for words in shell_commands]
    return [folder / words[0] for words in arguments if words]


def _is_plain_file(path: Path) -> bool:
    return os.path.exists(path) and path.is_file() and not path.is_symlink()


def _repaired(path: Path, *, is_script: bool) -> bytes | None:
    """Return what a script should hold, or None if it is sound or is no script."""
    with path.open("rb") as file:
        first_line = file.readline(1000)
    if not (is_script or path.suffix == ".sh" or _as_utf8(first_line).startswith(b"#!")):
        return None
    # Only the first line is judged, because some programs are a sound script with binary data.
    is_sound = _as_utf8(first_line) == first_line and b"\r" not in first_line
    if is_sound or path.stat().st_size > MAX_SOURCE_BYTES:
        return None
    text = _as_utf8(path.read_bytes())
    return None if b"\0" in text else b"\n".join([*text.splitlines(), b""])


def _as_utf8(content: bytes) -> bytes:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)
