"""Generate the Python code for `proto/`, or with --check, fail if the committed code differs."""

import argparse
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOMES = {"croupier": ROOT / "core", "croupier_dice": ROOT / "plugins"}
GENERATOR = "1.76.0"


def generate() -> dict[Path, str]:
    """Return what each generated file should hold."""
    protos = ROOT / "proto"
    sources = sorted(path.relative_to(protos).as_posix() for path in protos.rglob("*.proto"))
    with tempfile.TemporaryDirectory() as folder:
        outputs = [f"--python_out={folder}", f"--pyi_out={folder}"]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *sources]
        subprocess.run(protoc, cwd=protos, check=True)
        made = {path.relative_to(folder): path for path in Path(folder).rglob("*_pb2.py*")}
        return {HOMES[name.parts[0]] / name: path.read_text() for name, path in made.items()}


def committed() -> dict[Path, str]:
    """Return what each generated file holds now."""
    return {
        path: path.read_text()
        for home in HOMES.values()
        for pattern in ("*_pb2.py", "*_pb2.pyi")
        for path in home.rglob(pattern)
    }


def descriptors(files: dict[Path, str]) -> dict[Path, str]:
    """Reduce each file to its serialised descriptor, which every generator version agrees on."""
    return {path: "".join(re.findall("AddSerializedFile.*", text)) for path, text in files.items()}


def main() -> None:
    """Bring the generated files up to date, or only compare them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    wanted, found = generate(), committed()
    if metadata.version("grpcio-tools") != GENERATOR:
        if not check:
            sys.exit(f"Generate with grpcio-tools {GENERATOR}, which needs Python 3.14 or earlier.")
        wanted, found = descriptors(wanted), descriptors(found)
    stale = sorted(path for path in wanted | found if wanted.get(path) != found.get(path))
    if check and stale:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"Out of date: {names}. Run `tox -e generate`.")
    for path in stale:
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[path])
        else:
            path.unlink()


if __name__ == "__main__":
    main()
