"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

MAX_WORKERS = 512

Database = Annotated[Path, typer.Argument(metavar="DB", help="A league's database.")]
MatchNumber = Annotated[
    int | None, typer.Argument(metavar="MATCH", min=1, help="Only the match with this number.")
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=MAX_WORKERS, help="By default, to suit the machine."),
]
DatabaseOrExport = Annotated[
    Path, typer.Argument(metavar="DB", help="A database, or an exported file.")
]


DatabaseOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The database. By default, LEAGUE.db in this folder."),
]
