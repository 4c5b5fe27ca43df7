"""Keeping a duel's replays in a file of single matches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.runner.prepare import Readiness
from croupier_tournament.lab.series import Series
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import MatchRow


@contextmanager
def keeping(path: Path | None, series: Series) -> Iterator[Callable[[Match], None]]:
    """Give a function that takes each match. The bench's numbers follow those in the file.

    The dice and the secret are written only when play has ended, however it ends. Until then a bot
    that read them could foresee the second play of a deal.
    """
    if path is None:
        yield lambda match: None
        return
    with Store.writing(path) as store:
        check_holds_singles(store)
        series.last_match = store.last_match()
        with store.transaction():
            store.update_settings({"kind": "single", "closed": True})
            store.add_plugins(series.host.plugins)
            ids = [store.enter_bot(bot.name, bot.fingerprint, Readiness()) for bot in series.bots]
        rows: list[MatchRow] = []

        def keep(match: Match) -> None:
            table = match.table
            match.table = table._replace(bots=tuple(ids[bot] for bot in table.bots))
            rows.append(MatchRow.of(match, ruleset=0))
            match.table = table

        try:
            yield keep
        finally:
            with store.transaction():
                ruleset = store.add_ruleset(series.ruleset, series.secret)
                store.add_matches(row._replace(ruleset=ruleset) for row in rows)


def check_holds_singles(store: Store) -> None:
    """Keep single matches out of a league's database."""
    if store.settings().get("kind", "single") != "single":
        raise InputError(f"{store.path} holds a league; give --db another file")
