"""Writing a new project from templates, without ever overwriting a user's file."""

import os
from collections.abc import Mapping
from pathlib import Path

import jinja2

from croupier.errors import InputError
from croupier.files.reading import file_error


def render(templates: Path, values: Mapping[str, object]) -> dict[str, bytes]:
    """Render a folder of templates, and return the content of each file by its relative path.

    Every path is a Jinja template. So is the content of a file whose name ends in `.jinja`, which
    loses that suffix. Other files are copied unchanged.
    """
    jinja = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    files = {}
    for path in sorted(templates.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            name = jinja.from_string(path.relative_to(templates).as_posix()).render(values)
            content = path.read_bytes()
            if path.suffix == ".jinja":
                content = jinja.from_string(content.decode()).render(values).encode()
            files[name.removesuffix(".jinja")] = content
    return files


def write_project(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files, by their relative paths, into a folder that is new or empty."""
    try:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is already there; name a new or empty folder")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except (OSError, ValueError) as error:
        raise file_error(folder, error) from error
