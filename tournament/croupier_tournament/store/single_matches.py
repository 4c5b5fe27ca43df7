"""Storing the matches of `croupier play` and `croupier duel`, which belong to no league."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from croupier.bots.entrant import Readiness
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.plugins.loader import Plugin
from croupier.rules.ruleset import Ruleset
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import MatchRow, by_seat


class Recording(NamedTuple):
    """What `recording_singles` yields. Pass each finished match to `add`."""

    last_match: int
    """The highest match number in the file. New matches must be numbered after it."""
    rows: list[MatchRow] | None
    """None if the matches are discarded."""

    def add(self, match: Match, number: int | None = None) -> None:
        """Add a match, under its own number unless another is given."""
        if self.rows is not None:
            self.rows.append(MatchRow.of(match, 0)._replace(id=number or match.number))


@contextmanager
def writing_singles(path: Path) -> Iterator[Store]:
    """Open or create a database of single matches. Raise InputError if it holds a league."""
    with Store.writing(path) as store:
        if store.settings().get("kind", "single") != "single":
            raise InputError(f"{store.path} holds a league; store these matches in another file")
        yield store


@contextmanager
def recording_singles(
    path: Path | None,
    plugins: Iterable[Plugin],
    ruleset: Ruleset,
    secret: Secret,
    bots: Mapping[int, tuple[str, str]],
) -> Iterator[Recording]:
    """Store the matches that the body adds. Without a `path`, they are discarded.

    `bots` gives the name and the fingerprint of each bot, by the id that it has at the tables.

    The matches and the secret are written only when the body ends, even if it raises an error. If
    they were written sooner, a bot could read the secret from the file, and predict the second play
    of a deal.
    """
    if path is None:
        yield Recording(0, None)
        return
    with writing_singles(path) as store:
        rows: list[MatchRow] = []
        try:
            yield Recording(store.last_match(), rows)
        finally:
            if rows:
                with store.transaction():
                    store.update_settings({"kind": "single", "closed": True})
                    store.add_plugins(plugins)
                    ids = {key: store.enter_bot(*bot, Readiness()) for key, bot in bots.items()}
                    ruleset_id = store.add_ruleset(ruleset, secret)
                    store.add_matches(_with_ids(row, ruleset_id, ids) for row in rows)


def _with_ids(row: MatchRow, ruleset: int, bots: Mapping[int, int]) -> MatchRow:
    """Give a row the ids that its ruleset and its bots have in the database."""
    seated = tuple(bots[bot] for bot in json.loads(row.bots))
    return row._replace(ruleset=ruleset, bots=by_seat(seated) or "")
