"""A stored match, with all that it takes to deal it again."""

import json
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from croupier.dice import Secret
from croupier.errors import InputError
from croupier.host import Host
from croupier.match import Table
from croupier.replay import Replay
from croupier.terms import Terms
from croupier.verify import verify
from croupier_tournament.archive import Archive
from croupier_tournament.store import Store


class Record(NamedTuple):
    """A replay that today's rules agree with."""

    replay: Replay
    table: Table
    secret: Secret
    terms: Terms
    """Those of its league. A single match keeps none, and has the usual ones."""


def read_record(host: Host, db: Path, number: int) -> Record:
    """Read one match of a database."""
    with Store.reading(db) as store:
        archive, settings = Archive(store), store.settings()
        [row] = archive.rows(number)
        with archive.trusting(row):
            replay = archive.replay(row)
    try:
        ruleset = host.ruleset(replay.game, replay.rules, replay.options, replay.seats)
    except InputError as error:
        remedy = "if it came from a single-file plugin, name that file with --plugin"
        raise InputError(f"{db}, match {number}: {error} ({remedy})") from None
    secret = archive.rulesets[row.ruleset].secret
    if flaw := verify(replay, ruleset, secret):
        raise InputError(
            f"{db}, match {number}, step {flaw.step}: {flaw.reason}; use the rules that played it"
        )
    table = Table(number, replay.deal or 0, ruleset, tuple(json.loads(row.bots)))
    terms = Terms(**{key.name: settings[key.name] for key in fields(Terms) if key.name in settings})
    return Record(replay, table, secret, terms)
