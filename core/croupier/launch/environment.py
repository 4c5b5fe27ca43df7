"""The environment variables and registry settings that a confined bot or build is given."""

import os
import re
import site
from contextlib import suppress
from pathlib import Path

from croupier.bots.confinement import Confinement
from croupier.launch import native

_TOOLCHAIN_VARIABLES = re.compile(
    r"PYENV_(ROOT|VERSION)|RUSTUP_(HOME|TOOLCHAIN)|JAVA_HOME|GOROOT|GOTOOLCHAIN|LD_LIBRARY_PATH"
)
_THREAD_COUNT_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("GOMAXPROCS", "RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS"),
)

_CERTIFICATE_VARIABLES = re.compile(
    r"SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_CERT"
    r"|(GIT_SSL|CARGO_HTTP)_CAINFO"
)
_REGISTRY_VARIABLES = re.compile(
    r"(?i)(https?|all|no)_proxy|GO(PROXY|SUMDB|NOSUMDB|FLAGS)|PIP_(EXTRA_)?INDEX_URL"
    r"|npm_config_registry"
)
_REGISTRY_FILES = (
    *(".npmrc", ".cargo/config.toml", ".m2/settings.xml"),
    *(".config/go/env", ".config/pip/pip.conf"),
    *("AppData/Roaming/go/env", "AppData/Roaming/pip/pip.ini"),
)
_CREDENTIALS = re.compile(
    r"(?im)<servers>[\s\S]*?</servers>|<password>.*?</password>"
    r"|^[^=\n<]*(_auth\w*|password|token)\s*=.*$"
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s@]+@")


def toolchain_variables() -> dict[str, str]:
    """Return the variables that toolchains need to find their files when HOME is not the user's."""
    homes = {"PYENV_ROOT": Path.home() / ".pyenv", "RUSTUP_HOME": Path.home() / ".rustup"}
    return {
        **{name: str(home) for name, home in homes.items() if os.path.isdir(home)},
        **{name: os.environ[name] for name in native.SYSTEM_VARIABLES if name in os.environ},
        **_matching(_TOOLCHAIN_VARIABLES),
        "PATH": _absolute_entries("PATH") or os.defpath,
        "PYTHONPATH": _absolute_entries("PYTHONPATH"),
        "PYTHONUSERBASE": site.getuserbase(),
    }


def temporary_variables(folder: str) -> dict[str, str]:
    """Return the variables that send a process's temporary files to a folder, on any system."""
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), folder)


def new_home_variables(home: str) -> dict[str, str]:
    """Return the variables that give a process a new home, in which toolchains still work."""
    return toolchain_variables() | native.make_home(home) | temporary_variables(home)


def confined_variables(confinement: Confinement, home: str, *, building: bool) -> dict[str, str]:
    """Return the environment of a confined bot or build, which replaces the host's own."""
    # Java reads neither HOME nor TMPDIR, and would size its heap by the whole machine.
    java = f'"-Duser.home={home}" "-Djava.io.tmpdir={home}" -XX:-UsePerfData'
    java += (
        f" -XX:MaxRAM={confinement.limits(building=building).memory_mb}m -XX:MaxRAMPercentage=70"
    )
    variables = new_home_variables(home) | {"LANG": "C.UTF-8"}
    if not building:
        java += f" -XX:ActiveProcessorCount={confinement.threads}"
        variables |= dict.fromkeys(_THREAD_COUNT_VARIABLES, str(confinement.threads))
    return variables | {"JAVA_TOOL_OPTIONS": java}


def network_variables() -> dict[str, str]:
    """Return the machine's certificate, proxy and registry settings, without passwords."""
    registries = {
        key: _LOGIN_IN_URL.sub("", url) for key, url in _matching(_REGISTRY_VARIABLES).items()
    }
    return _matching(_CERTIFICATE_VARIABLES) | registries


def network_files() -> list[Path]:
    """List the files that a process needs in order to reach another machine."""
    return [Path("/etc/resolv.conf"), *map(Path, _matching(_CERTIFICATE_VARIABLES).values())]


def copy_registry_settings(home: Path) -> None:
    """Give a build's home folder the user's registry settings, without passwords or caches."""
    sources = [(Path("/etc/maven/settings.xml"), ".m2/settings.xml")]
    sources += [(Path("/etc/pip.conf"), ".config/pip/pip.conf")]
    for source, name in sources + [(Path.home() / name, name) for name in _REGISTRY_FILES]:
        with suppress(OSError, UnicodeError):
            settings = _LOGIN_IN_URL.sub("", _CREDENTIALS.sub("", _without_comments(source)))
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(settings, encoding="utf-8")


def _without_comments(path: Path) -> str:
    return re.sub(r"(?s)<!--.*?-->", "", path.read_text(encoding="utf-8"))


def _matching(names: re.Pattern[str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if names.fullmatch(name)}


def _absolute_entries(name: str) -> str:
    entries = filter(None, os.environ.get(name, "").split(os.pathsep))
    return os.pathsep.join(str(Path(entry).absolute()) for entry in entries)
