"""Naming the real cause of a launched bot's failure, where the system's own message hides it.

These functions look at a bot only after it has failed, so a wrong guess never keeps one from play.
"""

import os
import re
import shutil
import sys
from pathlib import Path, PurePath

from croupier.bots.command import Command
from croupier.bots.entrant import LaunchedBot, is_sandboxed
from croupier.bots.layout import export_advice, is_notebook
from croupier.launch.libraries import REQUIREMENTS, is_installed, requirements_of
from croupier.text import printable

_EXEC_FAILED = re.compile(
    r"(?i)cannot run|no program|failed to execute|execvp|^\S*env: |syntax error|: not found$"
)
_SYSTEMS = {
    b"\x7fELF": ("linux", "Linux"),
    b"MZ": ("win32", "Windows"),
    b"\xcf\xfa\xed\xfe": ("darwin", "macOS"),
    b"\xca\xfe\xba\xbe\0\0\0": ("darwin", "macOS"),
}
_ELF_MACHINE = slice(18, 20)
_REBUILD = "hand in its source, with a `build` command in bot.toml"

_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_MISSING_FILE = re.compile(r"No such file or directory: '([^']+)'|(\S+) not found")
_NO_NETWORK = re.compile(
    r"(?i)network is unreachable|connection refused|name resolution|getaddrinfo|no such host"
    r"|name or service not known|connect(ion)? ?(error|exception)|unknownhost|fetch failed"
    r"|dns error"
)
_MISSING_VARIABLE = re.compile(
    r"KeyError: '([A-Z][A-Z\d]*_[A-Z\d_]+)'|(?<!\$)\b((?!CROUPIER_)[A-Z][A-Z\d_]*_(?:KEY|TOKEN))\b"
)
GRANT_ADVICE = "the organiser grants that with"
_HAND_IN_A_FOLDER = "hand in a folder or a zip file that holds both, with the main file as bot.py"


def explain_failed_start(bot: LaunchedBot, detail: str) -> str:
    """Return the reason that a bot did not start, given what its process reported."""
    if cause := why_not_runnable(bot, bot.command, detail.partition("at start: ")[2] or detail):
        return f"could not be started: {cause}"
    return detail + missing_part_hint(bot, detail)


def why_not_runnable(bot: LaunchedBot, command: Command, error: str) -> str | None:
    """Say why a program in the bot's folder cannot be run, if that is what caused `error`."""
    path, name = Path(os.path.realpath(bot.folder / command[0])), printable(command[0], 80)
    is_own = path.is_relative_to(bot.folder) and os.access(path, os.R_OK) and path.is_file()
    if not (is_own and _EXEC_FAILED.search(error)):
        return None
    if "/" not in command[0] and "no program" in error:
        return f"`{name}` is not on the PATH; write `./{name}` for the bot's own file"
    if "/" not in command[0]:
        return None
    with path.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"#!"):
        cause = _why_not_a_script(start, name, error)
    else:
        cause = _why_not_a_binary(start, name, error)
    return cause and f"`{name}` {cause}"


def _is_not_found(name: str, error: str) -> bool:
    return bool(re.search(rf"{re.escape(name)}\W+No such file", error))


def _why_not_a_script(start: bytes, name: str, error: str) -> str | None:
    if sys.platform == "win32":
        return "is a script, and Windows ignores its `#!` line; name its interpreter in bot.toml"
    program, *arguments = os.fsdecode(start[2:].partition(b"\n")[0]).split() or [""]
    if PurePath(program).name == "env":
        program = next((word for word in arguments if word[0] != "-"), program)
    asks = f"asks in its `#!` line for `{printable(program, 80)}`"
    if not shutil.which(program):
        return f"{asks}, which is not installed; name another interpreter, or install that one"
    if _is_not_found(name, error) or _is_not_found(program, error):
        return f"{asks}, which the sandbox does not show; add it to the league's `toolchains`"
    return None


def _why_not_a_binary(start: bytes, name: str, error: str) -> str | None:
    systems = (system for magic, system in _SYSTEMS.items() if start.startswith(magic))
    platform, system = next(systems, (None, None))
    if name.lower().endswith((".bat", ".cmd")):
        cause = "is a script for Windows; name the program that it starts in bot.toml"
        return None if sys.platform == "win32" else cause
    if platform is None:
        return "is not a program and has no `#!` line; name its interpreter in bot.toml"
    if platform != sys.platform:
        return f"was compiled for {system}, which this machine does not run; {_REBUILD}"
    if platform == "linux":
        with Path(sys.executable).open("rb") as native:
            if start[_ELF_MACHINE] != native.read(256)[_ELF_MACHINE]:
                return f"was compiled for another kind of processor; {_REBUILD}"
        if _is_not_found(name, error):
            return f"needs a dynamic loader that this machine lacks; {_REBUILD}"
    return None


def missing_part_hint(bot: LaunchedBot, error: str) -> str:
    """Return a note to append to a bot's error if it lacks a module or a file, or else ""."""
    error, hint = error[:1000], None
    if found := _MISSING_MODULE.search(error):
        hint = _left_behind(bot, f"{found[1]}.py", found[1]) or _not_installed(bot)
    elif found := _MISSING_FILE.search(error):
        hint = _left_behind(bot, PurePath(found[1] or found[2]).name, found[1] or found[2])
    elif "has no `choose`" in error:
        hint = next(map(export_advice, filter(is_notebook, sorted(bot.folder.glob("*")))), None)
    elif "name 'get_ipython' is not defined" in error:
        hint = "remove the notebook's lines that begin with % or !, and export it again"
    return f" ({hint})" if hint else missing_grant_hint(bot, error)


def missing_grant_hint(bot: LaunchedBot, error: str) -> str:
    """Return a note to append to a bot's error if it lacks the network or a variable."""
    if is_sandboxed(bot) and not bot.grants.network and _NO_NETWORK.search(error):
        return f" (it has no network; {GRANT_ADVICE} `network = true`, or a duel's --network)"
    found = _MISSING_VARIABLE.search(error) if bot.confinement else None
    if found and (name := found[1] or found[2]) not in bot.grants.variables:
        return f" (it was not given {name}; {GRANT_ADVICE} `env`, or a duel's --env)"
    return ""


def _is_copied_alone(bot: LaunchedBot) -> bool:
    source = bot.source
    return source is not None and source.suffix.lower() == ".py" and source.parent != bot.folder


def _left_behind(bot: LaunchedBot, *names: str) -> str | None:
    """If a bot is one file, and one of `names` lies beside its original, say what to hand in."""
    if bot.source and _is_copied_alone(bot):
        for name in names:
            is_below = not PurePath(name).anchor and ".." not in PurePath(name).parts
            if name and is_below and os.path.exists(bot.source.parent / name):
                shown = printable(name, 60)
                return f"a league takes a single file alone, without `{shown}`; {_HAND_IN_A_FOLDER}"
    return None


def _not_installed(bot: LaunchedBot) -> str:
    if bot.install_failure:
        return f"its {REQUIREMENTS} was not installed, because {bot.install_failure}"
    if is_installed(bot.folder):
        return f"its {REQUIREMENTS} did not install that module; add its package to the list"
    if requirements_of(bot.folder):
        return (
            f"its {REQUIREMENTS} was not installed, which only a league with `build_network = true`"
            f" does; ask for that, or run `pip install -r {REQUIREMENTS}` in the bots' Python"
        )
    return (
        f"it is not installed; hand in a folder that holds it, or that lists it in {REQUIREMENTS}"
        " for a league with `build_network = true`, or install it in the bots' Python"
    )
