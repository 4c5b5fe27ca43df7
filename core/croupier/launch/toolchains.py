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

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys/devices/system/cpu")
# Not all of /etc, where a sandbox that root starts could read every key and password.
_IN_ETC = (
    *("alternatives", "ld.so.*", "localtime", "os-release", "passwd", "group", "nsswitch.conf"),
    *("hosts", "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust"),
    *("pki/java", "pki/tls/certs", "pki/tls/cert.pem", "crypto-policies", "java*", "python3*"),
    *("maven/m2.conf", "maven/logging", "m2.conf", "R"),
)
_PROGRAMS = ("python3", "node", "npm", "go", "cargo", "java", "mvn", "gradle", "cc", "c++", "make")
_HOMES = ("PYENV_ROOT", "RUSTUP_HOME", "JAVA_HOME", "GOROOT")

_ASK_PYTHON = """
import importlib.util, sys
if sys.version_info < (3, 11) or not (spec := importlib.util.find_spec("croupier")):
    sys.exit("Croupier is not installed in it")
print(sys.executable, sys.prefix, sys.base_prefix, *spec.submodule_search_locations, *sys.path[1:],
      sep="\\0", end="")
"""


class Python(NamedTuple):
    """An interpreter that has Croupier."""

    executable: str
    paths: tuple[Path, ...]
    """All that it needs to run, and all that it can import."""


@cache
def find_python(program: str | None) -> Python:
    """Ask an interpreter, or else this one, where its parts are."""
    command = [program or sys.executable, "-c", _ASK_PYTHON]
    try:
        said = subprocess.run(
            command, env=toolchain_variables(), cwd="/", capture_output=True, timeout=60, check=True
        ).stdout
        executable, prefix, base, *imported = os.fsdecode(said).split("\0")
    except (OSError, ValueError, subprocess.SubprocessError):
        raise InputError(
            f"{printable(command[0])} is not a Python that has Croupier;"
            " install Croupier in it, or name another"
        ) from None
    prefixes = [part for each in (prefix, base) for part in _installed_under(Path(each))]
    return Python(executable, (Path(executable), *prefixes, *map(Path, imported)))


def usual_toolchains() -> list[Path]:
    """List the system's programs and libraries, and the well-known toolchains on the PATH."""
    variables = toolchain_variables()
    return [
        *map(Path, _SYSTEM),
        *(path for pattern in _IN_ETC for path in Path("/etc").glob(pattern)),
        *(Path(variables[name]) for name in _HOMES if name in variables),
        *(path for program in _PROGRAMS for path in toolchain_of(program)),
    ]


def toolchain_of(program: str) -> list[Path]:
    """List a program, given by its name or its path, and what was installed with it."""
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
    """Take a prefix whole only if it is a toolchain's own. `~/.cargo` holds credentials too."""
    home = Path.home().resolve()
    is_shared = home.is_relative_to(prefix.resolve()) or prefix.resolve() == home / ".local"
    is_toolchain = any((prefix / part).is_dir() for part in ("lib", "libexec", "pkg"))
    return [prefix] if is_toolchain and not is_shared else [prefix / "bin", prefix / "lib"]
