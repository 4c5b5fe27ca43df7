"""Where this machine keeps the programs that build and run bots."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from croupier.errors import InputError
from croupier.launch.environment import toolchain_variables
from croupier.text import printable

_SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys/devices/system/cpu")
# Not all of /etc, where a sandbox that root starts could read every key and password.
_IN_ETC = (
    *("alternatives", "ld.so.*", "localtime", "os-release", "passwd", "group", "nsswitch.conf"),
    *("hosts", "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust"),
    *("pki/java", "pki/tls/certs", "pki/tls/cert.pem", "crypto-policies", "java*", "python3*"),
    *("maven/m2.conf", "maven/logging", "m2.conf", "R"),
)
_PROGRAMS = ("python3", "node", "npm", "go", "cargo", "java", "mvn", "gradle", "cc", "c++", "make")
_HOME_VARIABLES = ("PYENV_ROOT", "RUSTUP_HOME", "JAVA_HOME", "GOROOT")

_PRINT_PATHS_SCRIPT = """
import importlib.util, os, sys
if sys.version_info < (3, 11) or not (spec := importlib.util.find_spec("croupier")):
    sys.exit("Croupier is not installed in it")
paths = sys.executable, sys.prefix, sys.base_prefix, *spec.submodule_search_locations, *sys.path[1:]
sys.stdout.buffer.write(os.fsencode("\\0".join(paths)))
"""


class Python(NamedTuple):
    """A Python interpreter that has Croupier installed."""

    executable: str
    paths: tuple[Path, ...]
    """The paths that a sandbox must mount: the interpreter's installation and its import path."""


@cache
def find_python(program: str | None) -> Python:
    """Run an interpreter to learn its paths. None means the one that is running Croupier."""
    command = [program or sys.executable, "-c", _PRINT_PATHS_SCRIPT]
    try:
        stdout = subprocess.run(
            command, env=toolchain_variables(), cwd="/", capture_output=True, timeout=60, check=True
        ).stdout
        executable, prefix, base, *imported = os.fsdecode(stdout).split("\0")
    except (OSError, ValueError, subprocess.SubprocessError):
        raise InputError(
            f"{printable(command[0])} is not a Python that has Croupier;"
            " install Croupier in it, or name another"
        ) from None
    prefixes = [part for each in (prefix, base) for part in _installed_under(Path(each))]
    return Python(executable, (Path(executable), *prefixes, *map(Path, imported)))


def default_toolchains() -> list[Path]:
    """List the system's programs and libraries, and the well-known toolchains on the PATH."""
    variables = toolchain_variables()
    return [
        *map(Path, _SYSTEM_PATHS),
        *(path for pattern in _IN_ETC for path in Path("/etc").glob(pattern)),
        *(Path(variables[name]) for name in _HOME_VARIABLES if name in variables),
        *(path for program in _PROGRAMS for path in toolchain_of(program)),
    ]


def toolchain_of(program: str) -> list[Path]:
    """List the paths to mount for a program, given by name or path: itself and its installation."""
    if (found := shutil.which(program)) is None:
        return []
    path = Path(found).absolute()
    paths, folder = [path], path.resolve().parent
    if (path.parent.parent / "pyvenv.cfg").is_file():
        paths.append(path.parent.parent)
    if folder.name in ("bin", "shims"):
        paths += [folder, *_installed_under(folder.parent)]
    return paths


def _installed_under(prefix: Path) -> list[Path]:
    """Return the whole prefix if it belongs to one toolchain, and otherwise its bin and lib.

    Other prefixes may hold private files. For example, `~/.cargo` holds credentials.
    """
    home = Path.home().resolve()
    is_shared = home.is_relative_to(prefix.resolve()) or prefix.resolve() == home / ".local"
    is_toolchain = any((prefix / part).is_dir() for part in ("lib", "libexec", "pkg"))
    return [prefix] if is_toolchain and not is_shared else [prefix / "bin", prefix / "lib"]
