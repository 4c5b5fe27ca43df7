"""`croupier league`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_json
from croupier.text import counted, printable
from croupier_tournament.commands.arguments import Database
from croupier_tournament.commands.standings_text import print_standings


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The database. By default, LEAGUE.db in this folder."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a league, or carry on with it, and print the standings."""
    from croupier_tournament.league import load_league
    from croupier_tournament.runner import run_league

    league = load_league(file, context.obj)
    path = db or Path(f"{file.stem}.db")
    work = run_league(league, context.obj, path)
    document = _read_standings(path) | work._asdict()
    if as_json:
        print_json(document)
        return
    print_standings(document)
    played = counted(work.played, "match", "matches")
    print(printable(f"Played {played} in {work.seconds:.1f} s. The replays are in {path}."))


def standings(db: Database, as_json: AsJson = False) -> None:
    """Print the standings. The league may still be running."""
    document = _read_standings(db)
    if as_json:
        print_json(document)
    else:
        print_standings(document)


def close(db: Database, as_json: AsJson = False) -> None:
    """End a league for good, so that its exports show the secret."""
    from croupier_tournament.standings import standings
    from croupier_tournament.store import Store

    with Store.writing(db, create=False) as store, store.transaction():
        document = standings(store)
        store.update_settings({"closed": True})
        secret = store.secret()
    if as_json:
        print_json({"secret": secret.key.hex(), "secret_hash": secret.hash})
        return
    print(printable(f"{document['name']} is closed, with {document['unplayed']:,} left unplayed."))
    print(f"Secret:  {secret.key.hex()}\nSHA-256: {secret.hash}")


def _read_standings(path: Path) -> dict[str, object]:
    from croupier_tournament.standings import standings
    from croupier_tournament.store import Store

    with Store.reading(path) as store:
        return standings(store)
