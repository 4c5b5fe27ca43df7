"""`croupier check transcripts`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, print_json

if TYPE_CHECKING:
    from croupier.audit import Audit


def check_transcripts(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One match a line, as JSON.")],
    as_json: AsJson = False,
) -> None:
    """Play recorded matches through the rules, and report any that disagree."""
    from croupier.audit import Audit

    audit = Audit(context.obj)
    audit.check_file(file)
    conclude(audit, as_json=as_json)


def conclude(audit: "Audit", *, as_json: bool) -> None:
    """Print an audit, and exit with 1 if anything failed."""
    if as_json:
        print_json(audit.as_json())
    else:
        print(audit.as_text())
    if audit.failed:
        raise typer.Exit(1)
