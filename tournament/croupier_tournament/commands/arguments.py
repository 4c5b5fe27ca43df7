"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Database = Annotated[Path, typer.Argument(metavar="DB", help="A league's database.")]
MatchNumber = Annotated[
    int | None, typer.Argument(metavar="MATCH", min=1, help="Only the match with this number.")
]
DatabaseOrExport = Annotated[
    Path, typer.Argument(metavar="DB", help="A database, or an exported file.")
]
