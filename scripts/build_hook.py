"""The build hook that compiles each module which has a `.pxd` file beside it, with Cython.

The wheel always holds the `.py` files too, and Python runs those if nothing was compiled. That is
so where there is no C compiler, if CROUPIER_COMPILE=0, and in an editable install, where a compiled
module would hide each edit of its source.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

SOURCE_FOLDERS = ("core", "tournament")
DIRECTIVES = {
    "language_level": 3,
    # C types come from the .pxd files alone. Otherwise an annotation would refuse a subclass or
    # another sequence, which the plain module accepts.
    "annotation_typing": False,
    # A pickle must load whether or not the program that wrote it was compiled.
    "auto_pickle": False,
}
# Leaving out debugging information halves the time of the build.
COMPILER_FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0"]


class CompileHook(BuildHookInterface):
    """Adds all of the compiled modules to the wheel or, if any fails to build, none."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        if version == "editable" or os.environ.get("CROUPIER_COMPILE") == "0":
            return
        try:
            built = compile_modules(Path(self._scratch.name))
        except Exception as error:
            self.app.display_warning(f"Croupier will run as plain Python, and slower: {error}")
        else:
            build_data["force_include"] |= built
            build_data |= {"infer_tag": True, "pure_python": False}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def compile_modules(scratch: Path) -> dict[str, str]:
    """Compile the modules in `scratch`, and map each file that was built to its path in a wheel."""
    # Find out at once if there is no compiler, or no headers for it.
    (probe := scratch / "probe.c").write_text("#include <Python.h>\nvoid PyInit_probe(void) {}\n")
    _build([Extension("probe", [str(probe)])], scratch / "probe")

    modules = [
        Extension(
            ".".join(types.relative_to(folder).with_suffix("").parts),
            [str(types.with_suffix(".py"))],
            extra_compile_args=COMPILER_FLAGS,
        )
        for folder in SOURCE_FOLDERS
        for types in sorted(Path(folder).rglob("*.pxd"))
    ]
    translated = cythonize(
        modules,
        build_dir=str(scratch / "c"),
        include_path=list(SOURCE_FOLDERS),
        compiler_directives=DIRECTIVES,
    )
    return _build(translated, scratch)


def _build(extensions: list[Extension], scratch: Path) -> dict[str, str]:
    command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.build_lib, command.build_temp = str(scratch / "lib"), str(scratch / "objects")
    command.parallel = True
    command.ensure_finalized()
    command.run()
    return {
        file: Path(file).relative_to(command.build_lib).as_posix() for file in command.get_outputs()
    }
