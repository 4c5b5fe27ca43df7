"""A bot's own libraries: the script that installs its `requirements.txt`, and where they go.

    libraries.py

The script runs like a build command, in the bot's folder and sandbox and with the bots' Python.
That Python may have another version of Croupier, so this module imports nothing from Croupier.
If the script fails, the last line that it prints is the reason.
"""

import codecs
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

REQUIREMENTS = "requirements.txt"
LIBRARIES = ".croupier-libraries"
"""The folder in a bot's built copy that goes first on its PYTHONPATH."""

# What the SDK imports must stay as it is in the bots' Python, and so must the standard library.
# `google` is a namespace package, which any `__init__.py` would close.
_SDK_PATHS = (
    *("croupier", "croupier_dice", "croupier_openspiel", "croupier_tournament"),
    *("croupier-*", "lazy_loader"),
    *("grpc", "grpc_health", "grpc_reflection", "grpc_tools", "typing_extensions.py"),
    *("google/protobuf", "google/_upb", "google/__init__.py"),
)
# `pip freeze` lists these, and Croupier may be there by name, by path or by URL.
_PROVIDED = re.compile(
    r"(?i)^(croupier|protobuf|grpcio(-(tools|health-checking|reflection))?)(?![\w./-])"
    r"|[/\\=]croupier(\.git|-\d[^/\\\s]*)?([@#&\[]\S*)?/?$"
)


def requirements_of(folder: Path) -> Path | None:
    """Return a folder's `requirements.txt`, in any letter case, if it has one."""
    files = (path for path in sorted(folder.glob("*")) if path.name.lower() == REQUIREMENTS)
    return next(filter(os.path.isfile, files), None)


def is_installed(folder: Path) -> bool:
    """Tell whether the requirements of the bot in a folder have been installed there."""
    return os.path.isdir(folder / LIBRARIES)


def main() -> None:
    """Install the requirements of the bot in the current folder, wholly or not at all."""
    file, target = requirements_of(Path()), Path(f"{LIBRARIES}.new")
    assert file is not None
    wanted = _wanted_lines(file.read_bytes())
    _remove(target)
    target.mkdir()
    if wanted:
        _run_pip(wanted, target)
    shadows = [path for path in target.iterdir() if path.stem in sys.stdlib_module_names]
    for path in [*shadows, *(path for pattern in _SDK_PATHS for path in target.glob(pattern))]:
        _remove(path)
    target.rename(LIBRARIES)


def _wanted_lines(content: bytes) -> list[str]:
    """Return the lines of a requirements file, without comments or what Croupier provides."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # From PowerShell.
    text = "\n".join(content.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").splitlines())
    lines = re.sub(r"(?m)(^|\s)#.*", "", text).replace("\\\n", " ").splitlines()
    # An editable install works through a .pth file, which Python ignores on the PYTHONPATH.
    lines = [re.sub(r"^(-e|--editable)[\s=]+", "", " ".join(line.split())) for line in lines]
    return [line for line in lines if line and not _PROVIDED.search(line)]


def _run_pip(lines: list[str], target: Path) -> None:
    options = ["--disable-pip-version-check", "--no-input", "--no-cache-dir", "--progress-bar=off"]
    command = [sys.executable, "-P", *_pip(), "install", *options, "--target", str(target)]
    listing = Path(f"{LIBRARIES}.txt")  # In the same folder, because its paths are relative to it.
    listing.write_text("\n".join(lines), encoding="utf-8-sig")
    done = subprocess.run([*command, "-r", str(listing)], stderr=subprocess.PIPE, check=False)
    listing.unlink()
    errors = done.stderr.decode(errors="replace").replace(listing.name, REQUIREMENTS)
    errors = re.sub(rf" \(from line \d+ of {REQUIREMENTS}\)", "", errors)  # They are renumbered.
    sys.stderr.write(errors)
    if done.returncode:
        _remove(target)
        reasons = re.findall(r"(?im)^error: (?!ignored|resolutionimpossible)(.*\S)", errors)
        sys.exit(f"pip failed: {reasons[-1] if reasons else 'see the log'}")


def _pip() -> list[str]:
    """Return Python's arguments for running pip, from the wheel of `ensurepip` if need be."""
    if importlib.util.find_spec("pip"):
        return ["-m", "pip"]
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in (Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or bundled), bundled):
        if wheel := max(folder.glob("pip-*.whl"), default=None):
            return [str(wheel / "pip")]
    sys.exit("the bots' Python has neither pip nor ensurepip; install pip in it")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
