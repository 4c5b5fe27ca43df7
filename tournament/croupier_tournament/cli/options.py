"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

MAX_WORKERS = 512

Database = Annotated[Path, typer.Argument(metavar="DB", help="A league's database.")]
MatchNumber = Annotated[
    int | None,
    typer.Argument(
        metavar="MATCH", min=1, help="A match's number. By default, every match is included."
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        max=MAX_WORKERS,
        help="The number of worker processes. By default, it is chosen to suit this machine.",
    ),
]
DatabaseOrExport = Annotated[
    Path,
    typer.Argument(metavar="DB", help="A database, or a file written by `croupier replay export`."),
]


DatabaseOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="The league's database. The default is the league file's name with .db, in the"
        " current folder.",
    ),
]
Dask = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Play the matches on the Dask cluster whose scheduler is at this address.",
    ),
]
ValuesFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--values",
        metavar="FILE",
        help="Use the values that `croupier learn` wrote to this file. Repeatable.",
    ),
]
ListenAddress = Annotated[
    str,
    typer.Option(
        "--host",
        metavar="ADDRESS",
        help="The address to listen on. Use 0.0.0.0 to accept other machines.",
    ),
]
ListenPort = Annotated[
    int,
    typer.Option(
        metavar="N", min=0, max=65_535, help="The port to listen on. Use 0 for any free port."
    ),
]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Also accept requests that are addressed to this host name. Repeatable.",
    ),
]
TlsCertificate = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Use TLS, with the certificate in this PEM file."),
]
TlsKey = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The PEM file with the certificate's private key."),
]
