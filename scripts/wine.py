"""Install Croupier in a Windows Python under Wine, and run `tests/windows` with it.

    python scripts/wine.py FOLDER [PYTEST ARGUMENTS]

It needs Wine 8 or later, GNU ld, micromamba and uv. All that it makes goes in FOLDER.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = r"C:\venv\Scripts\python.exe"
# NumPy 2 calls functions of the C runtime that Wine 8 lacks.
PACKAGES = ["numpy==1.26.4", "pytest", "pytest-timeout", "pytest-xdist"]
# Programs in Rust and Go get random numbers from this library, which Wine 8 lacks too.
FORWARDER = """\
LIBRARY bcryptprimitives.dll
EXPORTS
ProcessPrng = advapi32.SystemFunction036
"""


def run(*command: str | Path) -> None:
    """Run a command, and exit if it fails. Its output is piped, since Wine cannot share a file."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes) as process:
        for line in process.stdout:
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
    if process.returncode:
        sys.exit(f"{command[0]} exited with code {process.returncode}")


def start_wine(prefix: Path) -> None:
    """Make a Wine prefix that passes for Windows 10, and keep its server running."""
    prefix.mkdir(parents=True, exist_ok=True)
    # Wine's services outlive the command that starts them, so they must not be given our pipes.
    for command in (["wineserver", "--persistent"], ["wine", "winecfg", "-v", "win10"]):
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    (exports := prefix / "bcryptprimitives.def").write_text(FORWARDER)
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    run("ld", "-m", "i386pep", "--shared", "--entry", "0", exports, "-o", library)


def install(drive: Path) -> None:
    """Install Python on drive C, and Croupier's wheel in a virtual environment there."""
    run("uv", "build", "--quiet", "--wheel", "--clear", "--out-dir", drive / "dist", ROOT)
    [wheel] = (drive / "dist").glob("*.whl")
    if not (drive / "venv").exists():
        shutil.rmtree(drive / "python", ignore_errors=True)
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", drive / "python"]
        run(*create, "--platform", "win-64", "--channel", "conda-forge", "python=3.11")
        run("wine", r"C:\python\python.exe", "-m", "venv", "--without-pip", r"C:\venv")
    target = ["--target", drive / "venv/Lib/site-packages", "--python-version", "3.11"]
    target += ["--python-platform", "windows"]
    run("uv", "pip", "install", "--quiet", *target, wheel, *PACKAGES)
    # Only a pip that runs on Windows makes croupier.exe. It is slow to install, so use its wheel.
    [pip] = (drive / "python/Lib/ensurepip/_bundled").glob("pip-*.whl")
    again = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--force-reinstall"]
    run("wine", PYTHON, f"Z:{pip}/pip", "--isolated", "install", *again, f"Z:{wheel}")


def main() -> None:
    """Set everything up, run the tests, and stop Wine."""
    folder, *arguments = sys.argv[1:]
    prefix = Path(folder).resolve()
    os.environ.update(
        WINEPREFIX=str(prefix),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",  # No .NET, browser or menu entries.
        CROUPIER_COMPILE="0",  # The wheel is built here, and would be compiled for Linux.
        CONDA_OVERRIDE_WIN="10",
        MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY="false",  # It would go in lib/, which hides Lib/.
    )
    try:
        start_wine(prefix)
        install(prefix / "drive_c")
        tests = f"Z:{ROOT}/tests/windows"
        run("wine", PYTHON, "-m", "pytest", tests, *arguments)
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)  # Only this prefix's server.


if __name__ == "__main__":
    main()
