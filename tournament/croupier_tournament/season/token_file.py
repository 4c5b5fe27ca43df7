"""The private CSV file into which `season token --out` puts tokens."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from croupier.errors import InputError
from croupier.files.reading import read_bytes
from croupier.files.writing import write_file
from croupier_tournament.export.spreadsheet import as_csv

_COLUMNS = ["team", "token"]


def save_tokens(path: Path, tokens: Mapping[str, str]) -> None:
    """Add tokens to the file, in place of any that it has for the same teams."""
    rows = _rows(read_bytes(path)) if path.exists() else []
    if rows and (rows[0] != _COLUMNS or any(len(row) != len(_COLUMNS) for row in rows)):
        raise InputError(f"{path} is not a file of tokens as Croupier wrote it; name a new file")
    # The new rows are written and read back, so that their names are escaped as the old ones are.
    new = _rows(as_csv(_COLUMNS, [{"team": team, "token": each} for team, each in tokens.items()]))
    merged = {row[0]: row for row in rows[1:] + new[1:]}
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS, *sorted(merged.values())])
    write_file(path, text.getvalue().encode("utf-8-sig"), private=True)


def _rows(content: bytes) -> list[list[str]]:
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    try:
        return list(filter(None, csv.reader(lines)))
    except csv.Error:
        return [[]]
