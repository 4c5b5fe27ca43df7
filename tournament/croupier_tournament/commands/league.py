"""`croupier league close`."""

from croupier.cli.output import AsJson, print_json
from croupier.text import printable
from croupier_tournament.commands.arguments import Database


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
